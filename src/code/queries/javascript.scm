
; JavaScript alone
(formal_parameters (_) @name @define.local)
(class_heritage (_) @base)
(field_definition property: (_) @name value: (_)? @value) @define.variable
(field_definition property: (_) @name value: [(arrow_function) (function_expression)] @value) @define.function
