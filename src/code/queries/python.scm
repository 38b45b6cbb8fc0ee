(comment) @comment
(string) @string
(block) @branch
[(for_statement) (while_statement)] @loop

; Expressions
(identifier) @reference
(attribute object: (_) @receiver attribute: (_) @member @inner) @wrapper
(call function: (_) @inner) @call
((call function: (identifier) @_name) @super (#eq? @_name "super"))
((call function: [(identifier) @_name (attribute attribute: (_) @_name)] arguments: (argument_list . (_) @inner)) @instance
  (#eq? @_name "cast"))
(call function: (_) @receiver arguments: (argument_list (keyword_argument name: (_) @label)))
(subscript value: (_) @inner) @index
(conditional_expression . (_) @inner (_) @inner .) @choice
(boolean_operator left: (_) @inner right: (_) @inner) @choice
(await (_) @inner) @wrapper
(parenthesized_expression (_) @inner) @wrapper
(assignment right: (_) @inner) @wrapper
[(string) (integer) (float) (list) (tuple) (set) (dictionary) (list_comprehension) (dictionary_comprehension)] @builtin
(none) @null
(return_statement (_) @returned)

; Types
(type (_) @inner) @wrapper
(generic_type . (_) @inner (type_parameter (type) @argument)) @generic
(type (subscript value: (_) @inner subscript: (_) @argument) @generic)
(binary_operator left: (_) @inner right: (none)) @wrapper
(union_type . (type) @inner (type (none))) @wrapper
((type (string (string_content) @path @inner) @wrapper) (#match? @inner "^([\\w.]+\\.)?_*[A-Z]\\w*$"))

; Scopes
(lambda) @scope.closure
[(list_comprehension) (set_comprehension) (dictionary_comprehension) (generator_expression)] @scope
(global_statement (identifier) @nonlocal)
(nonlocal_statement (identifier) @nonlocal)

; Definitions
(class_definition name: (_) @name) @define.type
(class_definition superclasses: (argument_list [(identifier) (attribute) (subscript) (call)] @base))
(type_alias_statement left: (_) @name right: (_) @type) @define.alias
(function_definition name: (_) @name return_type: (_)? @type) @define.function
((decorated_definition
  (decorator [(identifier) @_decorator (attribute) @_decorator (call function: (_) @_decorator)])
  definition: (function_definition name: (_) @name) @define.property)
  (#match? @_decorator "(property|fixture)$"))
((decorated_definition
  (decorator [(identifier) @_decorator (attribute) @_decorator (call function: (_) @_decorator)])
  definition: (function_definition body: (block (expression_statement (yield (_) @returned)))))
  (#match? @_decorator "fixture$"))
(_ type_parameters: (type_parameter (type [(identifier) @name (constrained_type . (_) @name (_) @type)]) @define.type_parameter))

; Variables
(pattern_list (_) @inner) @pattern
(tuple_pattern (_) @inner) @pattern
(list_pattern (_) @inner) @pattern
(list_splat_pattern (_) @inner) @pattern
(dictionary_splat_pattern (_) @inner) @pattern
(parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @name @define.local)
(lambda_parameters [(identifier) (list_splat_pattern) (dictionary_splat_pattern)] @name @define.local)
(typed_parameter . (_) @name type: (_) @type) @define.local
(default_parameter name: (_) @name) @define.local
(typed_default_parameter name: (_) @name type: (_) @type) @define.local
(assignment left: (_) @name type: (_)? @type right: (_)? @value) @define.variable
((assignment left: (attribute object: (identifier) @_self attribute: (_) @name) type: (_)? @type right: (_)? @value) @define.attribute
  (#eq? @_self "self"))
(named_expression name: (_) @name value: (_) @value) @define.variable
(for_statement left: (_) @name @define.variable right: (_) @value.element)
(for_in_clause left: (_) @name right: (_) @value.element) @define.local
(as_pattern_target [(identifier) @name (tuple (identifier) @name)]) @define.variable
(with_item value: (as_pattern . (_) @value.entered alias: (as_pattern_target (identifier) @name))) @define.variable
(except_clause (as_pattern . [(identifier) (attribute)] @type alias: (as_pattern_target (identifier) @name)) @define.variable)
(class_pattern . (dotted_name) @path)
(case_pattern (dotted_name (identifier) (identifier)) @path)
(case_pattern (dotted_name . (identifier) @name .)) @define.variable
(keyword_pattern . (identifier) @label)

; Imports
(import_statement (dotted_name (identifier) @label))
(import_statement (dotted_name . (identifier) @module @name)) @define.import
(import_statement (aliased_import name: (dotted_name (identifier) @label)))
(import_statement (aliased_import name: (_) @module @value alias: (_) @name)) @define.import
(import_from_statement module_name: [(dotted_name (identifier) @label) (relative_import (dotted_name (identifier) @label))])
(import_from_statement module_name: (_) @module @receiver name: (dotted_name (identifier) @member @name)) @define.import
(import_from_statement
  module_name: (_) @module @receiver
  name: (aliased_import name: (dotted_name (identifier) @member @value) alias: (_) @name)) @define.import
(import_from_statement module_name: (_) @module @glob (wildcard_import))
((assignment left: (identifier) @_name right: (_ (string (string_content) @reference))) (#eq? @_name "__all__"))
