package idegate;

import java.util.List;

/** A parsed expression. */
final class Node {
  enum Kind {
    LITERAL,
    NAME,
    FIELD,
    INDEX,
    /** The first part is the receiver, or null. */
    CALL,
    NEW,
    /** The parts are the lengths. */
    NEW_ARRAY,
    /** The parts are the elements. */
    FILLED_ARRAY,
    CAST,
    INSTANCE_OF,
    UNARY,
    POSTFIX,
    BINARY,
    CONDITIONAL,
    /** The text is the operator before the `=`. */
    ASSIGN,
  }

  final Kind kind;

  /** A name, a type or an operator. */
  final String text;

  final List<Node> parts;
  Object literal;

  Node(Kind kind, String text, List<Node> parts) {
    this.kind = kind;
    this.text = text;
    this.parts = parts;
  }

  Node(Kind kind, String text, Node... parts) {
    this(kind, text, List.of(parts));
  }

  /** `a.b.c`, or null if it is more than names. */
  String dottedName() {
    String before = kind == Kind.FIELD ? parts.get(0).dottedName() : null;
    return kind == Kind.NAME ? text : before == null ? null : before + "." + text;
  }
}
