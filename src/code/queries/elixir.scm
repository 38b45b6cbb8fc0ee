(comment) @comment
[(string) (charlist) (sigil)] @string

; A bare name is a variable, unless it is called, piped into or captured.
(identifier) @label
((identifier) @reference (#eq? @reference "__MODULE__"))
(call target: (identifier) @reference)
(binary_operator operator: "|>" right: (identifier) @reference)
(unary_operator operator: "&" operand: (binary_operator left: (identifier) @reference))
(unary_operator operator: "@" operand: (call target: (identifier) @label))
(alias) @path.type
(dot left: (_) @receiver right: (identifier) @member)
(dot left: (_) @receiver right: (alias) @path.type @inner) @wrapper

; Definitions
((call target: (identifier) @_keyword (arguments . (alias) @name) (do_block)? @body) @define.module
  (#any-of? @_keyword "defmodule" "defprotocol"))
((call target: (identifier) @_keyword) @scope.extension (#eq? @_keyword "defimpl"))
((call
  target: (identifier) @_keyword
  (arguments .
    [(identifier) @name
     (call target: (identifier) @name)
     (binary_operator left: [(identifier) @name (call target: (identifier) @name)] operator: "when")])
  (do_block)? @body) @define.function
  (#any-of? @_keyword "def" "defdelegate" "defguard" "defguardp" "defmacro" "defmacrop" "defp"))
((call target: (identifier) @_keyword (arguments . (string) @name) (do_block) @body) @define.test
  (#any-of? @_keyword "describe" "test"))

; Imports
((call target: (identifier) @_keyword (arguments . (alias) @name .)) @define.import (#eq? @_keyword "alias"))
((call target: (identifier) @_keyword (arguments . (alias) @value (keywords (pair value: (alias) @name)))) @define.import
  (#eq? @_keyword "alias"))
((call target: (identifier) @_keyword (arguments . (dot left: (_) @receiver right: (tuple (alias) @path.type @name)))) @define.import
  (#eq? @_keyword "alias"))
((call target: (identifier) @_keyword (arguments . (alias) @glob)) (#eq? @_keyword "import"))
