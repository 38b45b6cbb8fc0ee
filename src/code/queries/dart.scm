[(comment) (block_comment) (documentation_comment) (documentation_block_comment)] @comment
(string_literal) @string

; Expressions and types
[(identifier) (identifier_dollar_escaped) "this" "super"] @reference
(type_identifier) @reference.type
(type . (type_identifier) @inner) @wrapper
(type . (type_identifier) @receiver . (type_identifier) @member.type @inner) @wrapper
(member_expression object: (_) @receiver property: (_) @member @inner) @wrapper
(null_aware_member_expression object: (_) @receiver property: (_) @member @inner) @wrapper
(call_expression function: (_) @inner) @call
(new_expression type: (_) @inner) @instance
(await_expression (_) @inner) @wrapper
(label (identifier) @label)
(field_formal_parameter name: (_) @member)

; Scopes
[(block) (for_statement) (try_statement)] @scope
(function_expression) @scope.closure

; Definitions
(class_declaration name: (_) @name) @define.type
(mixin_declaration name: (_) @name) @define.type
(enum_declaration name: (_) @name) @define.type
(extension_declaration name: (_) @name) @define.type
(type_alias . (type_identifier) @name) @define.alias
[(superclass (type) @base) (mixins (type) @base) (interfaces (type) @base)]
(type_parameter name: (_) @name) @define.type_parameter
(enum_entry name: (_) @name) @define.variant
(function_declaration signature: (function_signature return_type: (_)? @type name: (_) @name)) @define.function
(local_function_declaration (function_signature name: (_) @name) (function_body) @body) @define.function
(method_declaration
  signature: (method_signature [(function_signature return_type: (_)? @type name: (_) @name) (setter_signature name: (_) @name)])) @define.function
(method_declaration signature: (method_signature (getter_signature return_type: (_)? @type name: (_) @name))) @define.property
(declaration [(function_signature name: (_) @name) (getter_signature name: (_) @name)]) @define.declaration
(static_final_declaration name: (_) @name value: (_) @value) @define.constant
(initialized_identifier name: (_) @name value: (_)? @value) @define.variable
(declaration (type) @type (initialized_identifier_list (initialized_identifier name: (_) @name) @define.variable))

; Variables
(formal_parameter (type)? @type (identifier) @name) @define.local
(initialized_variable_declaration (type)? @type name: (_) @name value: (_)? @value) @define.local
(for_statement name: (_) @name @define.local)
(catch_clause (identifier) @name) @define.local

; Imports
(import_specification uri: (_) @module @glob !alias)
(import_specification uri: (_) @module @value alias: (_) @name) @define.import
(library_export uri: (_) @module @glob)
(part_directive uri: (_) @module @glob)
(part_of_directive (uri) @module @glob)
