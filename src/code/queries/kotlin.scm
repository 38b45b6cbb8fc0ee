[(line_comment) (block_comment)] @comment
[(string_literal) (multiline_string_literal)] @string

; Expressions and types
[(identifier) (this_expression) (super_expression)] @reference
(user_type) @path.type
(nullable_type (user_type) @inner) @wrapper
(navigation_expression . (_) @receiver (identifier) @member @inner .) @wrapper
(infix_expression . (_) @receiver . (identifier) @member . (_))
(callable_reference (identifier) @member .)
(unary_expression . (_) @inner "!!") @wrapper
(call_expression . (_) @inner) @call
(value_argument . (identifier) @label . "=")

; Scopes
[(block) (for_statement) (catch_block) (when_expression)] @scope
[(lambda_literal) (anonymous_function) (secondary_constructor) (setter)] @scope.closure
(object_literal) @scope.type

; Definitions
(class_declaration name: (_) @name [(class_body) (enum_class_body)]? @body) @define.type
(object_declaration name: (_) @name (class_body)? @body) @define.type
(delegation_specifier [(user_type) @base (constructor_invocation (user_type) @base)])
(type_alias type: (_) @name) @define.alias
(type_parameter (identifier) @name) @define.type_parameter
(enum_entry (identifier) @name) @define.variant
(function_declaration name: (_) @name (function_body)? @body) @define.function
(function_declaration (function_value_parameters) . [(user_type) (nullable_type)] @type) @scope.function
(class_parameter (identifier) @name . [(user_type) (nullable_type)]? @type) @define.field
(parameter . (identifier) @name . [(user_type) (nullable_type)]? @type) @define.local
(variable_declaration (identifier) @name . [(user_type) (nullable_type)]? @type) @define.variable
(property_declaration (variable_declaration (identifier) @name) "=" . (_) @value) @define.variable
(catch_block (identifier) @name @define.local)

; Imports
(package_header (qualified_identifier) @path.absolute @package)
(import (qualified_identifier) @path.absolute @name .) @define.import
(import (qualified_identifier) @path.absolute @value (identifier) @name) @define.import
(import (qualified_identifier) @path.absolute @glob "*")
