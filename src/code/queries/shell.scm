(comment) @comment
[(raw_string) (string_content) (heredoc_content)] @string

(command_name (word) @reference.method)
(variable_name) @reference.variable

(function_definition name: (_) @name) @define.function @global
(variable_assignment name: (variable_name) @name) @define.variable @global
(program (variable_assignment name: (variable_name) @name value: (_) @value) @define.variable)
(program (declaration_command (variable_assignment name: (variable_name) @name value: (_) @value) @define.variable))
(declaration_command "local" [(variable_name) @name (variable_assignment name: (variable_name) @name)]) @define.local
