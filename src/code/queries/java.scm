[(line_comment) (block_comment)] @comment
(string_literal) @string

; Expressions
[(identifier) (this) (super)] @reference.variable
(field_access object: (_) @receiver field: (identifier) @member.field @inner) @wrapper
(field_access object: (_) @inner field: (this)) @instance
(method_invocation !object name: (_) @reference.method @inner) @call
(method_invocation object: (_) @receiver name: (_) @member.method @inner) @call
(method_reference . (_) @receiver (identifier) @member.method)
(object_creation_expression type: (_) @inner) @instance
(cast_expression type: (_) @inner) @instance
(array_access array: (_) @inner) @index
(parenthesized_expression (_) @inner) @wrapper
(switch_label (identifier) @member.field)
(element_value_pair key: (_) @member.method)
[(string_literal) (class_literal)] @builtin

; Types
(type_identifier) @reference.type
(scoped_type_identifier . (_) @receiver (type_identifier) @member.type @inner .) @wrapper
(scoped_identifier) @path
(generic_type . (_) @inner) @wrapper
(generic_type . (_) @inner (type_arguments (_) @argument)) @generic
(array_type element: (_) @argument) @generic
(wildcard "extends" (_) @inner) @wrapper
(type_parameter (type_identifier) @name (type_bound . (_) @type)?) @define.type_parameter

; Scopes
[(block) (for_statement) (enhanced_for_statement) (catch_clause) (try_with_resources_statement) (switch_block)] @scope
(lambda_expression) @scope.closure
(object_creation_expression type: (_) @extends (class_body) @scope.type)

; Definitions
(class_declaration name: (_) @name) @define.type
(interface_declaration name: (_) @name) @define.type
(enum_declaration name: (_) @name) @define.type
(record_declaration name: (_) @name) @define.type
(annotation_type_declaration name: (_) @name) @define.type
(superclass (_) @base)
(super_interfaces (type_list (_) @base))
(extends_interfaces (type_list (_) @base))
(enum_constant name: (_) @name) @define.variant
(method_declaration type: (_) @type name: (_) @name) @define.function
(annotation_type_element_declaration type: (_) @type name: (_) @name) @define.declaration
(constructor_declaration name: (_) @name) @define.constructor
(compact_constructor_declaration name: (_) @name) @define.constructor
(field_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @define.field
(field_declaration (modifiers "static" "final") declarator: (variable_declarator name: (_) @name)) @define.constant
(constant_declaration type: (_) @type declarator: (variable_declarator name: (_) @name)) @define.constant

; Variables
(formal_parameter type: (_) @type name: (_) @name) @define.local
(record_declaration parameters: (formal_parameters (formal_parameter name: (_) @name) @define.property))
(spread_parameter (variable_declarator name: (_) @name)) @define.local
(catch_formal_parameter name: (_) @name) @define.local
(catch_formal_parameter (catch_type . (_) @type .) name: (_) @name) @define.local
(local_variable_declaration type: (_) @type declarator: (variable_declarator name: (_) @name value: (_)? @value)) @define.local
(resource type: (_) @type name: (_) @name value: (_) @value) @define.local
(enhanced_for_statement type: (_) @type name: (_) @name @define.local value: (_) @value.element)
(instanceof_expression right: (_) @type name: (_) @name) @define.local
(type_pattern . (_) @type (identifier) @name) @define.local
(lambda_expression parameters: [(identifier) @name @define.local (inferred_parameters (identifier) @name @define.local)])

; Imports
(package_declaration [(identifier) (scoped_identifier)] @path.absolute @package)
(import_declaration (scoped_identifier) @path.absolute @name .) @define.import
(import_declaration [(identifier) (scoped_identifier)] @path.absolute @glob (asterisk))
