[(comment) (documentation_comment)] @comment
[(string_literal) (verbatim_string_literal) (raw_string_literal) (interpolated_string_expression)] @string

; Expressions and types
[(identifier) "this" "base"] @reference
[(variable_declaration type: (identifier) @reference.type)
 (parameter type: (identifier) @reference.type)
 (property_declaration type: (identifier) @reference.type)
 (method_declaration returns: (identifier) @reference.type)
 (object_creation_expression type: (identifier) @reference.type)
 (nullable_type (identifier) @reference.type)
 (type_argument_list (identifier) @reference.type)
 (base_list (identifier) @reference.type)]
(qualified_name) @path.type
(generic_name . (identifier) @inner) @wrapper
(nullable_type type: (_) @inner) @wrapper
(member_access_expression
  expression: (_) @receiver
  name: [(identifier) @member @inner (generic_name . (identifier) @member @inner)]) @wrapper
(member_binding_expression name: [(identifier) @member (generic_name . (identifier) @member)])
(invocation_expression function: (_) @inner) @call
(object_creation_expression type: (_) @inner) @instance
(argument name: (_) @label)
(initializer_expression (assignment_expression left: (identifier) @member))

; Scopes
[(block) (for_statement) (foreach_statement) (catch_clause) (using_statement)] @scope
(lambda_expression) @scope.closure
(namespace_declaration name: (_) @name) @scope.namespace
(file_scoped_namespace_declaration name: (_) @package)

; Definitions
(class_declaration name: (_) @name) @define.type
(interface_declaration name: (_) @name) @define.type
(struct_declaration name: (_) @name) @define.type
(record_declaration name: (_) @name) @define.type
(enum_declaration name: (_) @name) @define.type
(delegate_declaration name: (_) @name) @define.type
(base_list [(identifier) (generic_name) (qualified_name)] @base)
(type_parameter name: (_) @name) @define.type_parameter
(enum_member_declaration name: (_) @name) @define.variant
(method_declaration returns: (_) @type name: (_) @name) @define.function
(local_function_statement name: (_) @name) @define.function
(constructor_declaration name: (_) @name) @define.constructor
(property_declaration type: (_) @type name: (_) @name [accessors: (_) @body value: (_) @body]) @define.property
(parameter type: (_)? @type name: (_) @name) @define.local
(record_declaration (parameter_list (parameter name: (_) @name) @define.field))
(implicit_parameter) @name @define.local
(variable_declaration type: (_) @type (variable_declarator name: (_) @name)) @define.variable
(variable_declarator name: (_) @name . (object_creation_expression) @value) @define.variable
((field_declaration (modifier) @_modifier (variable_declaration (variable_declarator name: (_) @name))) @define.constant
  (#eq? @_modifier "const"))
((field_declaration (modifier) @_first . (modifier) @_second (variable_declaration (variable_declarator name: (_) @name))) @define.constant
  (#eq? @_first "static") (#eq? @_second "readonly"))
(foreach_statement type: (_) @type left: (identifier) @name @define.local)
(declaration_pattern type: (_) @type name: (_) @name) @define.local
(declaration_expression type: (_) @type name: (_) @name) @define.local
(catch_declaration type: (_) @type name: (_) @name) @define.local

; Imports
(using_directive !name [(identifier) (qualified_name)] @path.absolute @glob)
(using_directive name: (_) @name (qualified_name) @path.absolute @value) @define.import
