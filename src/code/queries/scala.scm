[(comment) (block_comment)] @comment
[(string) (interpolated_string)] @string

; Expressions and types
(identifier) @reference
(type_identifier) @reference.type
(stable_type_identifier) @path.type
(generic_type type: (_) @inner) @wrapper
(field_expression value: (_) @receiver field: (_) @member @inner) @wrapper
(infix_expression left: (_) @receiver operator: (identifier) @member)
(call_expression function: (_) @inner) @call
(instance_expression . (_) @inner) @instance
(arguments (assignment_expression left: (identifier) @label))

; Scopes
[(block) (indented_block) (for_expression) (case_clause)] @scope
(lambda_expression) @scope.closure
(instance_expression (template_body) @scope.type)

; Definitions
(class_definition name: (_) @name) @define.type
(object_definition name: (_) @name) @define.type
(trait_definition name: (_) @name) @define.type
(enum_definition name: (_) @name) @define.type
(extends_clause [(type_identifier) (generic_type) (stable_type_identifier)] @base)
(type_definition name: (_) @name) @define.alias
(type_parameters name: (identifier) @name @define.type_parameter)
(simple_enum_case name: (_) @name) @define.variant
(full_enum_case name: (_) @name) @define.variant
(function_definition name: (_) @name return_type: (_)? @type) @define.function
(function_declaration name: (_) @name return_type: (_)? @type) @define.declaration
(class_parameter name: (_) @name type: (_)? @type) @define.field
(val_declaration name: (_) @name type: (_) @type) @define.field

; Variables
(tuple_pattern (_) @inner) @pattern
(case_class_pattern pattern: (_) @inner) @pattern
(typed_pattern pattern: (_) @inner) @pattern
(val_definition pattern: (_) @name type: (_)? @type value: (_) @value) @define.variable
(var_definition pattern: (_) @name type: (_)? @type value: (_) @value) @define.variable
(parameter name: (_) @name type: (_) @type) @define.local
(binding name: (_) @name) @define.local
(lambda_expression parameters: (identifier) @name @define.local)
(enumerator . (_) @name) @define.local
(case_clause pattern: (_) @name @define.local)

; Imports
(package_clause name: (_) @path.absolute @package)
(import_declaration . (identifier) @reference.type)
(import_declaration (identifier) @receiver . (identifier) @member)
(import_declaration (identifier) @name .) @define.import
(import_declaration (identifier) @glob . (namespace_wildcard))
(import_declaration (identifier) @receiver . (namespace_selectors (identifier) @member @name)) @define.import
(import_declaration
  (identifier) @receiver .
  (namespace_selectors
    [(arrow_renamed_identifier name: (_) @member @value alias: (_) @name)
     (as_renamed_identifier name: (_) @member @value alias: (_) @name)])) @define.import
