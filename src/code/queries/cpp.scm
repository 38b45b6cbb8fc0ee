
; What C++ adds
(raw_string_literal) @string
[(this) (destructor_name) (operator_name)] @reference
(qualified_identifier) @path
(template_type name: (_) @inner) @wrapper
(template_function name: (_) @inner) @wrapper
(field_expression argument: (_) @receiver field: (template_method name: (_) @member))
(reference_declarator (_) @inner) @wrapper
(structured_binding_declarator (_) @inner) @pattern

[(for_range_loop) (if_statement) (catch_clause)] @scope
(lambda_expression) @scope.closure
(namespace_definition . "namespace" name: (_) @name) @scope.namespace

(class_specifier name: (_) @name body: (_)) @define.type
(base_class_clause [(type_identifier) (template_type) (qualified_identifier)] @base)
(alias_declaration name: (_) @name type: (type_descriptor type: (_) @type)) @define.alias
(concept_definition name: (_) @name) @define.alias
(type_parameter_declaration (type_identifier) @label)
(optional_parameter_declaration type: (_) @type declarator: (_) @name) @define.local
(for_range_loop declarator: (_) @name @define.local)
(field_declaration (storage_class_specifier "static") declarator: (_) @name default_value: (_)) @define.constant
(field_declaration
  declarator: [(function_declarator declarator: [(field_identifier) (operator_name)] @name)
               (pointer_declarator declarator: (function_declarator declarator: (field_identifier) @name))
               (reference_declarator (function_declarator declarator: [(field_identifier) (operator_name)] @name))]) @define.declaration
(declaration
  declarator: [(function_declarator declarator: [(destructor_name) (operator_name) (qualified_identifier)] @name)
               (reference_declarator (function_declarator declarator: (_) @name))]) @define.declaration
; In a function, `Lock held(mutex);` is a variable, though it parses as a prototype.
(compound_statement (declaration declarator: (function_declarator declarator: (identifier) @name)) @define.local)
(using_declaration "namespace" [(identifier) (qualified_identifier)] @path.type @glob)
(using_declaration . "using" . (qualified_identifier) @name) @define.import
