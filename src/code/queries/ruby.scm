(comment) @comment
[(string) (heredoc_body) (regex)] @string

; Expressions
[(identifier) (constant) (self) (instance_variable)] @reference
(scope_resolution) @path
(call receiver: (_) @receiver method: (_) @member)
((call receiver: (_) @inner method: (_) @_new) @instance (#eq? @_new "new"))
(pair key: (hash_key_symbol) @label value: (_))

; Scopes
[(block) (do_block) (lambda)] @scope.closure

; Definitions
(module name: (_) @name) @define.module
(class name: (_) @name) @define.type
(superclass (_) @base)
((call !receiver method: (_) @_mixin arguments: (argument_list [(constant) (scope_resolution)] @base))
  (#any-of? @_mixin "extend" "include" "prepend"))
(method name: [(identifier) @name (constant) @name (setter name: (_) @name)]) @define.function
(singleton_method name: [(identifier) @name (constant) @name (setter name: (_) @name)]) @define.function
((call !receiver method: (_) @_macro arguments: (argument_list (simple_symbol) @name)) @define.field
  (#any-of? @_macro "attr_accessor" "attr_reader" "attr_writer"))
((call !receiver method: (_) @_runner arguments: (argument_list . (string) @name) block: (_) @body) @define.test
  (#any-of? @_runner "context" "describe" "it" "test"))
(assignment left: (constant) @name) @define.constant

; Variables
(left_assignment_list (identifier) @inner) @pattern
(destructured_parameter (_) @inner) @pattern
(assignment left: [(identifier) (left_assignment_list)] @name) @define.local
(operator_assignment left: (identifier) @name) @define.local
(method_parameters [(identifier) @name (_ name: (identifier) @name)] @define.local)
(block_parameters [(identifier) @name (destructured_parameter) @name (_ name: (identifier) @name)] @define.local)
(lambda_parameters (identifier) @name @define.local)
(exception_variable (identifier) @name) @define.local
