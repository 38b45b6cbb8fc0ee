(comment) @comment
(string) @string

; Expressions
(identifier) @reference
(dot_index_expression table: (_) @receiver field: (_) @member @inner) @wrapper
(method_index_expression table: (_) @receiver method: (_) @member @inner) @wrapper
(function_call name: (_) @inner) @call
((function_call name: (identifier) @_require arguments: (arguments . (string) @module @inner)) @wrapper
  (#eq? @_require "require"))

; Scopes
[(block) (for_statement)] @scope
(function_definition) @scope.closure
(table_constructor) @scope.type

; Variables
(parameters name: (_) @name) @define.local
(for_generic_clause (variable_list name: (_) @name)) @define.local
(for_numeric_clause name: (_) @name) @define.local
(field name: (identifier) @name value: (_) @value) @define.field
(variable_declaration [(variable_list name: (_) @name) (assignment_statement (variable_list name: (_) @name))]) @define.variable @private
(variable_declaration (assignment_statement (variable_list . (identifier) @name) (expression_list . (_) @value))) @define.variable
((variable_declaration
  (assignment_statement (variable_list . (identifier) @name) (expression_list . (function_call name: (identifier) @_require)))) @define.import
  (#eq? @_require "require"))
(chunk (assignment_statement (variable_list . (identifier) @name) (expression_list . (_) @value)) @define.variable)
(block (assignment_statement (variable_list (identifier) @reassigned)))

; Definitions
(function_declaration name: (identifier) @name) @define.function
(function_declaration "local") @private
(function_declaration name: (dot_index_expression table: (_) @owner field: (_) @name)) @define.function
(function_declaration name: (method_index_expression table: (_) @owner method: (_) @name)) @define.function
(field name: (identifier) @name value: (function_definition) @value) @define.function
(variable_declaration
  (assignment_statement (variable_list . (identifier) @name) (expression_list . (function_definition) @value))) @define.function
(assignment_statement
  (variable_list . (dot_index_expression table: (_) @owner field: (_) @name))
  (expression_list . (function_definition) @value)) @define.function
(chunk (return_statement (expression_list . (_) @exported.whole)))
