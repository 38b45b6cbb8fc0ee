; What JavaScript and TypeScript share.
(comment) @comment
[(string) (template_string) (regex)] @string

; Expressions
[(identifier) (this) (super)] @reference
(member_expression object: (_) @receiver property: (_) @member @inner) @wrapper
(call_expression function: (_) @inner) @call
(new_expression constructor: (_) @inner) @instance
(subscript_expression object: (_) @inner) @index
(ternary_expression consequence: (_) @inner alternative: (_) @inner) @choice
(binary_expression left: (_) @inner operator: ["||" "??"] right: (_) @inner) @choice
(await_expression (_) @inner) @wrapper
(parenthesized_expression . (_) @inner) @wrapper
(assignment_expression right: (_) @inner) @wrapper
(assignment_expression left: (identifier) @reassigned)
[(string) (template_string) (regex) (number) (array)] @builtin
[(null) (undefined)] @null
(return_statement (_) @returned)
(arrow_function body: (expression) @returned)

; Scopes
[(statement_block) (for_statement) (for_in_statement) (catch_clause) (switch_body)] @scope
(arrow_function) @scope.closure
[(function_expression) (generator_function)] @scope.function
[(object) (class)] @scope.type

; Variables
(object_pattern (_) @inner) @pattern
(array_pattern (_) @inner) @pattern
(rest_pattern (_) @inner) @pattern
(pair_pattern value: (_) @inner) @pattern
[(pair_pattern key: (property_identifier) @member) (shorthand_property_identifier_pattern) @member]
(object_assignment_pattern left: (_) @inner) @pattern
(assignment_pattern left: (_) @inner) @pattern
(arrow_function parameter: (_) @name @define.local)
(catch_clause parameter: (_) @name @define.local)
(for_in_statement kind: _ left: (_) @name @define.local)
(for_in_statement kind: _ left: (identifier) @name @define.local "of" right: (_) @value.element)
(function_expression name: (_) @name @define.local)
(variable_declarator name: (_) @name value: (_)? @value) @define.variable
(variable_declaration (variable_declarator) @hoisted)
(variable_declarator
  name: (object_pattern (shorthand_property_identifier_pattern) @member @name @value)
  value: (_) @receiver) @define.variable
(variable_declarator name: (object_pattern (pair_pattern key: (property_identifier) @member)) value: (_) @receiver)
(assignment_expression left: (member_expression object: (this) property: (_) @name) right: (_) @value) @define.attribute
(pair key: (property_identifier) @name value: (_) @value) @define.field
(shorthand_property_identifier) @reference @name @define.import

; Definitions
(class_declaration name: (_) @name) @define.type
(class name: (_) @name) @define.type
(variable_declarator name: (identifier) @name value: (class) @value) @define.type
(function_declaration name: (_) @name) @define.function
(generator_function_declaration name: (_) @name) @define.function
(method_definition name: (_) @name) @define.function
(method_definition "get" name: (_) @name) @define.property
((method_definition name: (_) @name) @define.constructor (#eq? @name "constructor"))
(variable_declarator name: (identifier) @name value: [(arrow_function) (function_expression) (generator_function)] @value) @define.function
(pair key: (property_identifier) @name value: [(arrow_function) (function_expression) (generator_function)] @value) @define.function
((assignment_expression
  left: (member_expression object: (_) @owner property: (_) @name)
  right: [(arrow_function) (function_expression) (generator_function) (assignment_expression right: (function_expression))] @value) @define.function
  (#not-eq? @name "exports"))
((call_expression
  function: (identifier) @_runner
  arguments: (arguments . (string) @name [(arrow_function) (function_expression)] @body)) @define.test
  (#any-of? @_runner "describe" "it" "test"))
; What `Object.create` gives is an object to hang methods on.
((call_expression function: (member_expression) @_create arguments: (arguments) @inner @scope.type) @wrapper
  (#eq? @_create "Object.create"))

; Imports
(import_statement (import_clause (identifier) @name) source: (_) @module @value.default) @define.import
(import_statement (import_clause (namespace_import (identifier) @name)) source: (_) @module @value) @define.import
(import_statement (import_clause (named_imports (import_specifier name: (_) @member @name !alias))) source: (_) @module @receiver) @define.import
(import_statement
  (import_clause (named_imports (import_specifier name: (_) @member @value alias: (_) @name)))
  source: (_) @module @receiver) @define.import
(call_expression function: (import) arguments: (arguments . (string) @module @inner)) @wrapper
((call_expression function: (identifier) @_require arguments: (arguments . (string) @module @inner)) @wrapper
  (#eq? @_require "require"))
((variable_declarator
  name: [(identifier) @name (object_pattern (shorthand_property_identifier_pattern) @name)]
  value: [(call_expression function: (identifier) @_require) (member_expression object: (call_expression function: (identifier) @_require))]) @define.import
  (#eq? @_require "require"))
((variable_declarator
  name: (object_pattern (pair_pattern key: (_) @value value: (identifier) @name))
  value: (call_expression function: (identifier) @_require)) @define.import
  (#eq? @_require "require"))
(variable_declarator
  name: [(identifier) @name
         (object_pattern [(shorthand_property_identifier_pattern) @name (pair_pattern key: (_) @value value: (identifier) @name)])]
  value: (await_expression (call_expression function: (import)))) @define.import

; Exports
(export_statement declaration: (_) @exported)
(export_statement "default" @name [declaration: (_ name: (_) @value) value: (_) @value]) @define.export
(export_specifier name: (_) @name !alias) @define.export
(export_specifier name: (_) @value alias: (_) @name) @define.export
(export_statement (export_clause (export_specifier name: (_) @member)) source: (_) @module @receiver)
(export_statement "*" source: (_) @module @glob)
(export_statement (namespace_export (identifier) @name) source: (_) @module @value) @define.export
((member_expression object: (identifier) @_exports @module) (#eq? @_exports "exports"))
((member_expression object: (member_expression) @_exports @module) (#eq? @_exports "module.exports"))
((assignment_expression left: (member_expression object: (_) @_exports property: (_) @name) right: (_) @value) @define.export
  (#any-of? @_exports "exports" "module.exports"))
((assignment_expression left: (member_expression) @_exports right: (_) @exported.whole) (#eq? @_exports "module.exports"))
((assignment_expression left: (member_expression) @_exports right: (function_expression name: (_) @name) @define.function)
  (#eq? @_exports "module.exports"))
((assignment_expression
  left: (member_expression) @_exports
  right: (object (pair key: (property_identifier) @name value: [(identifier) (member_expression)]) @define.import))
  (#eq? @_exports "module.exports"))
