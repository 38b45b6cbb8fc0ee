
; TypeScript's types
[(type_identifier) (this_type)] @reference.type
(nested_type_identifier module: (_) @receiver name: (_) @member.type @inner) @wrapper
(nested_identifier object: (_) @receiver property: (_) @member.type @inner) @wrapper
(nested_type_identifier module: (identifier) @reference.type)
(type_annotation (_) @inner) @wrapper
(parenthesized_type (_) @inner) @wrapper
(readonly_type (_) @inner) @wrapper
(union_type . (_) @inner . (literal_type [(null) (undefined)]) .) @wrapper
(generic_type name: (_) @inner type_arguments: (type_arguments (_) @argument)) @generic
(array_type (_) @argument) @generic
(predefined_type ["string" "number" "boolean"]) @builtin
(object_type) @scope.type
[(conditional_type) (index_signature) (call_signature) (construct_signature) (constructor_type) (type_alias_declaration)] @scope
(function_type return_type: (_) @type) @scope.closure
(arrow_function return_type: (_) @type) @scope.closure
(function_expression return_type: (_) @type) @scope.function
(type_parameter name: (_) @name constraint: (constraint (_) @type)?) @define.type_parameter
(mapped_type_clause name: (_) @name) @define.type_parameter
(infer_type . (type_identifier) @name) @define.type_parameter

; TypeScript's expressions
(non_null_expression (_) @inner) @wrapper
(satisfies_expression . (_) @inner) @wrapper
(as_expression . (_) . (_) @inner) @instance
(as_expression . (_) @inner "const") @wrapper

; TypeScript's definitions
(required_parameter pattern: (_) @name type: (_)? @type) @define.local
(optional_parameter pattern: (_) @name type: (_)? @type) @define.local
(required_parameter [(accessibility_modifier) "readonly"] pattern: (identifier) @name type: (_)? @type) @define.attribute
(index_signature name: (_) @name @define.local)
(variable_declarator name: (identifier) @name type: (_) @type) @define.variable
(variable_declarator name: (identifier) @name type: (_) value: [(arrow_function) (function_expression)]) @define.function
(public_field_definition name: (_) @name type: (_)? @type value: (_)? @value) @define.variable
(public_field_definition name: (_) @name value: [(arrow_function) (function_expression)] @value) @define.function
(property_signature name: (_) @name type: (_)? @type) @define.field
(abstract_class_declaration name: (_) @name) @define.type
(interface_declaration name: (_) @name) @define.type
(enum_declaration name: (_) @name) @define.type
(enum_body [name: (_) @name @define.variant (enum_assignment name: (_) @name) @define.variant])
(type_alias_declaration name: (_) @name value: (_) @type @body) @define.alias
(internal_module name: (identifier) @name body: (_) @value @scope.namespace) @define.module
(module body: (_) @scope.namespace)
(function_declaration return_type: (_) @type) @scope.function
(method_definition return_type: (_) @type) @scope.function
(function_signature name: (_) @name return_type: (_)? @type) @define.declaration
(method_signature name: (_) @name return_type: (_)? @type) @define.declaration
(abstract_method_signature name: (_) @name return_type: (_)? @type) @define.declaration
(extends_clause value: (_) @base)
(implements_clause (_) @base)
(extends_type_clause (_) @base)
(import_require_clause (identifier) @name source: (_) @module @value) @define.import
(export_statement "=" (_) @exported.whole)
