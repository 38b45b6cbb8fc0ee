(comment) @comment
[(interpreted_string_literal) (raw_string_literal)] @string

; Expressions
[(identifier) (package_identifier)] @reference
(package_clause (_) @label)
(selector_expression operand: (_) @receiver field: (_) @member @inner) @wrapper
(call_expression function: (_) @inner) @call
((call_expression function: (identifier) @_name arguments: (argument_list . (_) @inner)) @instance
  (#any-of? @_name "make" "new"))
(composite_literal type: (_) @inner) @instance
(type_assertion_expression type: (_) @inner) @instance
(type_conversion_expression type: (_) @inner) @instance
(composite_literal
  type: [(type_identifier) (qualified_type) (generic_type) (struct_type)] @receiver
  body: (literal_value (keyed_element key: (literal_element (identifier) @label))))
(literal_element (literal_value (keyed_element key: (literal_element (identifier) @label))))
(index_expression operand: (_) @inner) @index
(slice_expression operand: (_) @inner) @wrapper
(unary_expression operator: ["&" "*"] operand: (_) @inner) @wrapper
(parenthesized_expression (_) @inner) @wrapper
[(interpreted_string_literal) (raw_string_literal)] @builtin

; Types
(type_identifier) @reference.type
(qualified_type package: (_) @receiver name: (_) @member.type @inner) @wrapper
(pointer_type (_) @inner) @wrapper
(generic_type type: (_) @inner) @wrapper
(type_constraint . (_) @inner .) @wrapper
(slice_type element: (_) @argument) @generic
(array_type element: (_) @argument) @generic
(map_type value: (_) @argument) @generic
; Of several results, the first is the one that a variable's methods are called on.
(parameter_list . (parameter_declaration type: (_) @inner)) @wrapper

; Scopes
[(block) (if_statement) (for_statement) (expression_switch_statement) (type_switch_statement)] @scope
[(expression_case) (type_case) (communication_case) (default_case)] @scope
(func_literal result: (_)? @type) @scope.closure
(function_type result: (_)? @type) @scope.closure
(slice_type (struct_type) @scope.type)
(map_type (struct_type) @scope.type)
(composite_literal type: (struct_type) @scope.type)
(field_declaration type: [(struct_type) (interface_type)] @scope.type)
(var_spec type: [(struct_type) (interface_type)] @scope.type)
(type_assertion_expression type: (interface_type) @scope.type)

; Definitions
(type_spec name: (_) @name) @define.type
(type_spec name: (_) @name type: [(struct_type (field_declaration_list) @body) (interface_type "{" @body)]) @define.type
(type_spec type: [(slice_type) (map_type) (type_identifier) (qualified_type)] @base)
(type_alias name: (_) @name type: (_) @type) @define.alias
(field_declaration name: (_) @name type: (_) @type) @define.field
(field_declaration !name type: (_) @base)
(field_declaration !name type: [(type_identifier) @name (qualified_type name: (_) @name)] @type) @define.field
(interface_type (type_elem . (_) @base .))
(method_elem name: (_) @name result: (_)? @type) @define.declaration
(function_declaration name: (_) @name result: (_)? @type) @define.function
(method_declaration receiver: (parameter_list (parameter_declaration type: (_) @owner)) name: (_) @name result: (_)? @type) @define.function
(type_parameter_declaration name: (_) @name type: (_) @type) @define.type_parameter

; Variables
(parameter_declaration name: (_) @name type: (_) @type) @define.local
(variadic_parameter_declaration name: (_) @name type: (_) @argument) @define.local @generic @type
(const_spec name: (identifier) @name type: (_)? @type) @define.constant
(var_spec name: (identifier) @name type: (_)? @type) @define.constant
(var_spec . name: (_) @name value: (expression_list . (_) @value)) @define.constant
(short_var_declaration left: (expression_list (identifier) @name) right: (_) @value) @define.local
(short_var_declaration left: (expression_list . (identifier) @name) right: (expression_list . (_) @value)) @define.local
(range_clause left: (expression_list (identifier) @name) ":=") @define.local
(range_clause left: (expression_list . (_) . (identifier) @name) ":=" right: (_) @value.index) @define.local
(receive_statement left: (expression_list (identifier) @name) ":=") @define.local
(type_switch_statement alias: (expression_list (identifier) @name) @define.local "type" @value)

; Imports
(import_spec !name path: (_) @module @name) @define.import
(import_spec name: (package_identifier) @name path: (_) @module @value) @define.import
(import_spec name: (dot) path: (_) @module @glob)
