[(comment) (multiline_comment)] @comment
[(line_string_literal) (multi_line_string_literal)] @string

; Expressions and types
[(simple_identifier) (self_expression) (super_expression)] @reference
(user_type) @path.type
(optional_type wrapped: (_) @inner) @wrapper
(type_annotation [(user_type) (optional_type)] @inner) @wrapper
(navigation_expression target: (_) @receiver suffix: (navigation_suffix suffix: (simple_identifier) @member @inner)) @wrapper
(prefix_expression operation: "." target: (simple_identifier) @member)
(pattern "." . (simple_identifier) @member)
(call_expression . (_) @inner) @call
(value_argument_label (simple_identifier) @label)
(parameter external_name: (_) @label)

; Scopes
[(statements) (for_statement) (if_statement) (switch_entry)] @scope
(lambda_literal) @scope.closure

; Definitions
(class_declaration name: (type_identifier) @name) @define.type
(class_declaration "extension" name: (user_type) @name) @define.extension
(protocol_declaration name: (_) @name) @define.type
(inheritance_specifier inherits_from: (_) @base)
(typealias_declaration "typealias" . (type_identifier) @name) @define.alias
(type_parameter . (type_identifier) @name) @define.type_parameter
(enum_entry name: (_) @name @define.variant)
(function_declaration "func" . (simple_identifier) @name) @define.function
(protocol_function_declaration "func" . (simple_identifier) @name) @define.declaration
(init_declaration "init" @name) @define.constructor
(protocol_property_declaration name: (pattern bound_identifier: (_) @name)) @define.field
(property_declaration name: (pattern bound_identifier: (_) @name) (type_annotation)? @type value: (_)? @value) @define.variable

; Variables
(parameter (simple_identifier) @name . ":" . (_) @type) @define.local
(lambda_parameter . (simple_identifier) @name) @define.local
(for_statement item: (pattern bound_identifier: (_) @name) @define.local)
(switch_pattern (pattern (pattern bound_identifier: (_) @name) @define.local))
