; The captures are explained in ../queried/declarations.rs.

(package_declaration [(identifier) (scoped_identifier)] @name) @package
(module_declaration name: (_) @name body: (_) @body) @module

(class_declaration name: (_) @name body: (_) @body) @class
(record_declaration name: (_) @name body: (_) @body) @class
(interface_declaration name: (_) @name body: (_) @body) @interface
(annotation_type_declaration name: (_) @name body: (_) @body) @interface
(enum_declaration name: (_) @name body: (_) @body) @enum

(object_creation_expression
  type: [
    (type_identifier) @name
    (scoped_type_identifier (type_identifier) @name .)
    (generic_type [(type_identifier) @name (scoped_type_identifier (type_identifier) @name .)])
  ]
  (class_body) @body) @anonymous

(enum_constant name: (_) @name body: (_)? @body) @enumitem

(method_declaration name: (_) @name body: (_)? @body) @method
(annotation_type_element_declaration name: (_) @name) @method
(constructor_declaration name: (_) @name body: (_) @body) @constructor
(compact_constructor_declaration name: (_) @name body: (_) @body) @constructor

(record_declaration
  parameters: (formal_parameters [
    (formal_parameter name: (_) @name)
    (spread_parameter (variable_declarator name: (_) @name))
  ] @field))

(field_declaration
  (modifiers (modifier) @first (modifier) @second)
  type: (_) @type
  declarator: (variable_declarator name: (_) @name value: (_)? @value) @constant
  (#any-of? @first "static" "final")
  (#any-of? @second "static" "final")) @whole

(constant_declaration
  type: (_) @type
  declarator: (variable_declarator name: (_) @name value: (_)? @value) @constant) @whole

(field_declaration
  type: (_) @type
  declarator: (variable_declarator name: (_) @name value: (_)? @value) @field) @whole

; A compact source file has no class around its fields.
(program
  (local_variable_declaration
    type: (_) @type
    declarator: (variable_declarator name: (_) @name value: (_)? @value) @field) @whole)

(static_initializer) @local
(class_body (block) @local)
(enum_body_declarations (block) @local)

[(line_comment) (block_comment)] @comment
[(annotation) (marker_annotation)] @omitted
