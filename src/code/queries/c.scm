(comment) @comment
[(string_literal) (system_lib_string)] @string

; Expressions and types
(identifier) @reference
(type_identifier) @reference.type
(field_expression argument: (_) @receiver field: (field_identifier) @member @inner) @wrapper
(field_designator (field_identifier) @label)
(call_expression function: (_) @inner) @call
(parenthesized_expression (_) @inner) @wrapper
(struct_specifier name: (_) @inner !body) @wrapper
(union_specifier name: (_) @inner !body) @wrapper

; Declarators
(pointer_declarator declarator: (_) @inner) @wrapper
(array_declarator declarator: (_) @inner) @wrapper
(function_declarator declarator: (_) @inner) @wrapper
(init_declarator declarator: (_) @inner) @wrapper
(parenthesized_declarator (_) @inner) @wrapper
(attributed_declarator . (_) @inner) @wrapper

; Scopes
[(compound_statement) (for_statement)] @scope
(struct_specifier !name body: (_)) @scope.type
(union_specifier !name body: (_)) @scope.type

; Definitions
(struct_specifier name: (_) @name body: (_)) @define.type
(union_specifier name: (_) @name body: (_)) @define.type
(enum_specifier name: (_) @name body: (_)) @define.type
(enumerator name: (_) @name) @define.constant @global
(type_definition type: (_) @type declarator: (_) @name) @define.alias
(function_definition !type declarator: (_) @name) @define.function
; After an error in one member, a whole class can be parsed as a later member's return type.
((function_definition type: (_) @_returned declarator: (_) @name) @define.function (#not-match? @_returned "\\{"))
(parameter_declaration type: (_) @type declarator: (_) @name) @define.local
(field_declaration type: (_) @type declarator: (_) @name) @define.field
(declaration type: (_) @type declarator: (_) @name) @define.variable
(declaration declarator: (init_declarator declarator: (_) @name value: (_) @value)) @define.variable
(declaration
  declarator: [(function_declarator declarator: (identifier) @name)
               (pointer_declarator declarator: (function_declarator declarator: (identifier) @name))
               (pointer_declarator declarator: (pointer_declarator declarator: (function_declarator declarator: (identifier) @name)))]) @define.declaration
(preproc_def name: (_) @name) @define.variable @global
(preproc_def name: (_) @name value: (_)) @define.constant @global
(preproc_function_def name: (_) @name value: (_)? @body) @define.function @global
(preproc_params (identifier) @name) @define.local
(translation_unit [(function_definition (storage_class_specifier "static")) (declaration (storage_class_specifier "static"))] @private)
