package idegate;

import idegate.Node.Kind;
import java.util.*;

/**
 * Java's expressions. The compiler's own parser would add much to the time of the first evaluation.
 */
final class Parser {
  /** The loosest first. */
  private static final List<List<String>> LEVELS =
      List.of(
          List.of("||"),
          List.of("&&"),
          List.of("|"),
          List.of("^"),
          List.of("&"),
          List.of("==", "!="),
          List.of("<", ">", "<=", ">=", "instanceof"),
          List.of("<<", ">>", ">>>"),
          List.of("+", "-"),
          List.of("*", "/", "%"));

  private final List<String> tokens;
  private int at;

  private Parser(List<String> tokens) {
    this.tokens = tokens;
  }

  static Node parse(String text) {
    List<String> tokens = Tokens.of(text);
    if (tokens.contains("switch")) throw new Refusal("Switch expressions can't be evaluated.");
    if (tokens.contains("->") || tokens.contains("::"))
      throw new Refusal("Lambdas and method references can't be evaluated.");
    Parser parser = new Parser(tokens);
    Node node = parser.expression();
    parser.takes(";");
    if (parser.at < tokens.size()) throw parser.unexpected();
    return node;
  }

  private Node expression() {
    Node left = binary(0);
    if (takes("?")) {
      Node then = expression();
      expect(":");
      return new Node(Kind.CONDITIONAL, "?", left, then, expression());
    }
    if (!peek().matches("(>>>|<<|>>|[-+*/%&|^])?=")) return left;
    return new Node(Kind.ASSIGN, next().replace("=", ""), left, expression());
  }

  private Node binary(int level) {
    if (level == LEVELS.size()) return unary();
    Node left = binary(level + 1);
    while (LEVELS.get(level).contains(peek())) {
      left =
          takes("instanceof")
              ? new Node(Kind.INSTANCE_OF, type(), left)
              : new Node(Kind.BINARY, next(), left, binary(level + 1));
    }
    return left;
  }

  private Node unary() {
    // The least int and long have no positive literal.
    if (peek().equals("-")
        && at + 1 < tokens.size()
        && tokens.get(at + 1).matches("[1-9][\\d_]*[lL]?")) return literal(next() + next());
    if (peek().matches("[-+!~]|\\+\\+|--")) return new Node(Kind.UNARY, next(), unary());
    String cast = cast();
    if (cast != null) return new Node(Kind.CAST, cast, unary());
    Node node = primary();
    while (true) {
      if (takes(".")) {
        if (peek().equals("<")) skipTypeArguments();
        String name = name();
        node = takes("(") ? call(node, name) : new Node(Kind.FIELD, name, node);
      } else if (takes("[")) {
        node = new Node(Kind.INDEX, "[", node, expression());
        expect("]");
      } else if (peek().equals("++") || peek().equals("--")) {
        node = new Node(Kind.POSTFIX, next(), node);
      } else {
        return node;
      }
    }
  }

  /** The type of a cast that begins here, or null with nothing taken. */
  private String cast() {
    int start = at;
    try {
      if (takes("(")) {
        String type = type();
        expect(")");
        boolean hasOperand =
            Tokens.isName(peek()) && !peek().equals("instanceof")
                || Tokens.isLiteral(peek())
                || peek().matches("[(!~]");
        if (hasOperand || Types.isPrimitive(type)) return type;
      }
    } catch (Refusal noType) {
      // Then the brackets only group.
    }
    at = start;
    return null;
  }

  private Node primary() {
    if (Tokens.isLiteral(peek())) return literal(next());
    if (takes("new")) return creation();
    if (takes("(")) {
      Node inner = expression();
      expect(")");
      return inner;
    }
    String name = name();
    return takes("(") ? call(null, name) : new Node(Kind.NAME, name);
  }

  private static Node literal(String token) {
    Node node = new Node(Kind.LITERAL, token);
    node.literal = Tokens.value(token);
    return node;
  }

  private Node call(Node receiver, String name) {
    List<Node> parts = list(")", null);
    parts.add(0, receiver);
    return new Node(Kind.CALL, name, parts);
  }

  private Node creation() {
    String type = type();
    if (type.endsWith("[]")) {
      expect("{");
      return new Node(Kind.FILLED_ARRAY, type, list("}", type));
    }
    if (takes("(")) {
      Node node = new Node(Kind.NEW, type, list(")", null));
      if (peek().equals("{")) throw new Refusal("Anonymous classes can't be evaluated.");
      return node;
    }
    List<Node> lengths = new ArrayList<>();
    expect("[");
    do {
      type += "[]";
      if (!peek().equals("]")) lengths.add(expression());
      expect("]");
    } while (takes("["));
    return new Node(Kind.NEW_ARRAY, type, lengths);
  }

  private List<Node> list(String closer, String arrayType) {
    List<Node> items = new ArrayList<>();
    while (!takes(closer)) {
      String element = arrayType == null ? "" : Types.element(arrayType);
      items.add(
          element.endsWith("[]") && takes("{")
              ? new Node(Kind.FILLED_ARRAY, element, list("}", element))
              : expression());
      if (!peek().equals(closer)) expect(",");
    }
    return items;
  }

  /** Erased. */
  private String type() {
    String type = name();
    while (takes(".")) type += "." + name();
    if (peek().equals("<")) skipTypeArguments();
    for (; peek().equals("[") && at + 1 < tokens.size() && tokens.get(at + 1).equals("]"); at += 2)
      type += "[]";
    return type;
  }

  private void skipTypeArguments() {
    int depth = 0;
    do {
      if (!Tokens.isName(peek()) && !peek().matches("[<,.?\\[\\]]|>+")) throw unexpected();
      String token = next();
      depth += token.equals("<") ? 1 : token.startsWith(">") ? -token.length() : 0;
    } while (depth > 0);
  }

  private String name() {
    if (!Tokens.isName(peek())) throw unexpected();
    return next();
  }

  private String peek() {
    return at < tokens.size() ? tokens.get(at) : "";
  }

  private String next() {
    return tokens.get(at++);
  }

  private boolean takes(String token) {
    boolean isThere = peek().equals(token);
    if (isThere) at++;
    return isThere;
  }

  private void expect(String token) {
    if (!takes(token)) throw unexpected();
  }

  private Refusal unexpected() {
    return new Refusal(
        at < tokens.size()
            ? "Syntax error at `" + peek() + "`."
            : "Syntax error: the expression ends too early.");
  }
}
