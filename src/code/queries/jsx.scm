
; JSX
(jsx_text) @string
(jsx_attribute . (property_identifier) @label)
([(jsx_opening_element name: (identifier) @label)
  (jsx_closing_element name: (identifier) @label)
  (jsx_self_closing_element name: (identifier) @label)]
  (#match? @label "^[a-z]"))
