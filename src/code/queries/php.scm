[(comment) (text)] @comment
[(string) (encapsed_string) (heredoc) (nowdoc)] @string

; Expressions and types
[(name) (variable_name) (relative_scope)] @reference
(variable_name (name) @unknown)
(qualified_name) @path
(named_type (_) @inner) @wrapper
(optional_type (_) @inner) @wrapper
(member_access_expression object: (_) @receiver name: (name) @member.field @inner) @wrapper
(nullsafe_member_access_expression object: (_) @receiver name: (name) @member.field @inner) @wrapper
(member_call_expression object: (_) @receiver name: (name) @member.method @inner) @call
(nullsafe_member_call_expression object: (_) @receiver name: (name) @member.method @inner) @call
(scoped_call_expression scope: (_) @receiver name: (name) @member.method @inner) @call
(scoped_property_access_expression scope: (_) @receiver name: (variable_name (name) @member.field))
(class_constant_access_expression . (_) @receiver . (name) @member.field)
(object_creation_expression [(name) (qualified_name)] @inner) @instance
(parenthesized_expression (_) @inner) @wrapper
(argument name: (name) @label)

; Scopes
[(anonymous_function) (arrow_function)] @scope.closure
(anonymous_class) @scope.type
(compound_statement) @branch
[(for_statement) (foreach_statement) (while_statement)] @loop
(namespace_definition name: (_) @name body: (_)) @scope.namespace
(namespace_definition name: (_) @package @path.absolute !body)

; Definitions
(class_declaration name: (_) @name) @define.type
(interface_declaration name: (_) @name) @define.type
(trait_declaration name: (_) @name) @define.type
(enum_declaration name: (_) @name) @define.type
(base_clause (_) @base)
(class_interface_clause (_) @base)
(use_declaration [(name) (qualified_name)] @base)
(enum_case name: (_) @name) @define.variant
(function_definition name: (_) @name return_type: (_)? @type) @define.function
(method_declaration name: (_) @name return_type: (_)? @type) @define.function
(const_element . (name) @name) @define.constant
(property_declaration type: (_)? @type (property_element name: (variable_name (name) @name))) @define.field
(property_promotion_parameter type: (_)? @type name: (variable_name (name) @name)) @define.attribute

; Variables
(simple_parameter type: (_)? @type name: (_) @name) @define.local
(assignment_expression left: (variable_name) @name right: (_) @value) @define.local
(foreach_statement "as" [(variable_name) @name (pair (variable_name) @name)] @define.local)

; Imports
(namespace_use_declaration (namespace_use_clause . [(name) (qualified_name)] @path.absolute @name .)) @define.import
(namespace_use_declaration (namespace_use_clause . (_) @path.absolute @value alias: (_) @name)) @define.import
(namespace_use_declaration
  (namespace_name) @path.absolute @receiver
  body: (namespace_use_group
    [(namespace_use_clause . (_) @path @name .) (namespace_use_clause . (_) @path @value alias: (_) @name)])) @define.import
