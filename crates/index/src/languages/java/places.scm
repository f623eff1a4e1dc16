; The captures are explained in ../queried/places.rs.

[
  (line_comment)
  (block_comment)
  (string_literal)
  (character_literal)
  (decimal_floating_point_literal)
  "permits"
  "record"
  "when"
  "yield"
] @text

(labeled_statement . (identifier) @text)
(break_statement (identifier) @text)
(continue_statement (identifier) @text)

(package_declaration [(identifier) (scoped_identifier)] @path)
(import_declaration (scoped_identifier scope: (_) @path))
(import_declaration (_) @path (asterisk))
[(requires_module_directive) (exports_module_directive) (opens_module_directive)] @path

(method_invocation name: (_) @called)
(method_reference "::" (identifier) @called @qualified)
(explicit_constructor_invocation constructor: (_) @called)
(object_creation_expression
  type: [
    (type_identifier) @called
    (scoped_type_identifier (type_identifier) @called .)
    (generic_type [(type_identifier) @called (scoped_type_identifier (type_identifier) @called .)])
  ])

(method_invocation object: (_) name: (_) @qualified)
(field_access field: (_) @qualified)
(scoped_identifier name: (_) @qualified)
(scoped_type_identifier (type_identifier) @qualified .)

(class_declaration name: (_) @name [(superclass) (super_interfaces)] @bases)
(record_declaration name: (_) @name (super_interfaces) @bases)
(enum_declaration name: (_) @name (super_interfaces) @bases)
(interface_declaration name: (_) @name (extends_interfaces) @bases)
(object_creation_expression type: (_) @bases (class_body) @anonymous)
; A search for `new`, `extends` and `implements` finds every head.
(object_creation_expression "new" @bases (class_body) @anonymous)
