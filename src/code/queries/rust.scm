[(line_comment) (block_comment)] @comment
[(string_literal) (raw_string_literal)] @string

; Expressions
[(identifier) (self)] @reference
(lifetime (identifier) @label)
(field_expression value: (_) @receiver field: (field_identifier) @member.field @inner) @wrapper
(call_expression function: (field_expression value: (_) @receiver field: (_) @member.method))
(generic_function function: (field_expression value: (_) @receiver field: (_) @member.method))
(call_expression function: (_) @inner) @call
(generic_function function: (_) @inner) @wrapper
(struct_expression name: (_) @inner) @instance
(struct_expression name: (_) @receiver body: (field_initializer_list (field_initializer field: (field_identifier) @label)))
(struct_expression name: (_) @receiver body: (field_initializer_list (shorthand_field_initializer (identifier) @label)))
(type_cast_expression type: (_) @inner) @instance
(index_expression . (_) @inner) @index
(try_expression (_) @inner) @element
(await_expression (_) @inner) @wrapper
(reference_expression value: (_) @inner) @wrapper
(unary_expression "*" (_) @inner) @wrapper
(parenthesized_expression (_) @inner) @wrapper
[(string_literal) (raw_string_literal) (primitive_type)] @builtin
; A macro's arguments are only tokens.
(token_tree ["." "::"] . (identifier) @member)
(token_tree [(identifier) (crate) (super)] @receiver . "::" . (identifier) @member)
(token_tree (identifier) @label . ":")
(token_tree "{" . (identifier) @member . ["," "}"])

; Paths and types
(type_identifier) @reference.type
[(crate) (super)] @module
(scoped_identifier path: (identifier) @reference.type)
(scoped_type_identifier path: (identifier) @reference.type)
(scoped_use_list path: (identifier) @reference.type)
(use_wildcard (identifier) @reference.type)
[(scoped_identifier path: (self) @module) (scoped_type_identifier path: (self) @module) (scoped_use_list path: (self) @module)]
(scoped_identifier path: (_)? @receiver name: (_) @member @inner) @wrapper
(scoped_type_identifier path: (_)? @receiver name: (_) @member.type @inner) @wrapper
; What leads to a name is a module or a type, and never the function that a module is named after.
[(scoped_identifier path: (scoped_identifier path: (_) @receiver name: (_) @member.type))
 (scoped_type_identifier path: (scoped_identifier path: (_) @receiver name: (_) @member.type))
 (scoped_use_list path: (scoped_identifier path: (_) @receiver name: (_) @member.type))
 (use_wildcard (scoped_identifier path: (_) @receiver name: (_) @member.type))]
(generic_type type: (_) @inner) @wrapper
(generic_type type: (_) @inner type_arguments: (type_arguments (_type) @argument)) @generic
(generic_type_with_turbofish type: (_) @inner) @wrapper
(array_type element: (_) @argument) @generic
(reference_type type: (_) @inner) @wrapper
(dynamic_type trait: (_) @inner) @wrapper
(abstract_type trait: (_) @inner) @wrapper
(bounded_type . (_) @inner) @wrapper
(bracketed_type (qualified_type alias: (_) @inner)) @wrapper
(type_parameter name: (_) @name bounds: (trait_bounds . (_) @type)?) @define.type_parameter

; Scopes
[(block) (match_arm) (if_expression) (while_expression) (for_expression) (type_item)] @scope
(closure_expression) @scope.closure
(impl_item) @scope.extension

; Definitions
(mod_item name: (_) @name body: (_)) @define.module
(mod_item name: (_) @name @module @value !body) @define.module
(struct_item name: (_) @name) @define.type
(union_item name: (_) @name) @define.type
(enum_item name: (_) @name) @define.type
(trait_item name: (_) @name) @define.type
(trait_item bounds: (trait_bounds (_) @base))
(impl_item trait: (_)? @extends type: (_) @name) @define.extension
(type_item name: (_) @name type: (_) @type) @define.alias
(associated_type name: (_) @name) @define.declaration
(enum_variant name: (_) @name) @define.variant
(field_declaration name: (_) @name type: (_) @type) @define.field
(function_item name: (_) @name return_type: (_)? @type) @define.function
(function_signature_item name: (_) @name return_type: (_)? @type) @define.declaration
(macro_definition name: (_) @name (macro_rule) @body) @define.function
(const_item name: (_) @name type: (_) @type) @define.constant
(static_item name: (_) @name type: (_) @type) @define.constant

; Variables
(tuple_pattern (_) @inner) @pattern
(slice_pattern (_) @inner) @pattern
(or_pattern (_) @inner) @pattern
(captured_pattern (_) @inner) @pattern
(tuple_struct_pattern (_) @inner) @pattern
(struct_pattern (field_pattern pattern: (_) @inner)) @pattern
(ref_pattern (_) @inner) @wrapper
(mut_pattern (identifier) @inner) @wrapper
(reference_pattern (_) @inner .) @wrapper
(match_pattern . (_) @inner) @wrapper
(struct_pattern type: (_) @receiver (field_pattern name: (_) @member.field))
(field_pattern name: (shorthand_field_identifier) @name @value) @define.local
(parameter pattern: (_) @name type: (_) @type) @define.local
(closure_parameters (_) @name @define.local)
(let_declaration pattern: (_) @name alternative: (_) @value) @define.local
(if_expression condition: (let_condition pattern: (_) @name) @define.local consequence: (_) @body)
(let_declaration pattern: (_) @name type: (_)? @type value: (_)? @value) @define.local
(let_condition pattern: (_) @name value: (_) @value) @define.local
(for_expression pattern: (_) @name @define.local value: (_) @value.element)
(match_arm pattern: (_) @name @define.local)
([(let_declaration pattern: (tuple_struct_pattern type: (identifier) @_variant . (identifier) @name) value: (_) @value.element)
  (let_condition pattern: (tuple_struct_pattern type: (identifier) @_variant . (identifier) @name) value: (_) @value.element)] @define.local
  (#any-of? @_variant "Ok" "Some"))

; Imports
(use_declaration argument: [(identifier) (scoped_identifier)] @name) @define.import
(use_as_clause path: (_) @value alias: (_) @name) @define.import
(use_wildcard (_) @glob)
(use_list [(identifier) (scoped_identifier)] @name @define.import)
(scoped_use_list path: (_) @name list: (use_list (self))) @define.import
(scoped_use_list path: (_) @value list: (use_list (use_as_clause path: (self) alias: (_) @name))) @define.import
(scoped_use_list
  path: (_) @receiver
  list: (use_list
    [(identifier) @path
     (scoped_identifier) @path
     (use_as_clause path: [(identifier) (scoped_identifier)] @path)
     (scoped_use_list path: (_) @path.type)
     (use_wildcard (_) @path.type)]))
