package idegate;

import java.math.BigInteger;
import java.util.*;
import java.util.regex.*;

/** The words of an expression, and the values of its literals. */
final class Tokens {
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*(\\p{javaJavaIdentifierStart}\\p{javaJavaIdentifierPart}*"
              + "|0[xXbB]\\w+|(?:\\d[\\d_]*\\.?[\\d_]*|\\.\\d[\\d_]*)(?:[eE][-+]?\\d+)?\\w*"
              + "|\"(?:[^\"\\\\]++|\\\\.)*+\"|'(?:[^'\\\\]++|\\\\.)*+'"
              + "|->|::|\\+\\+|--|&&|\\|\\||(?:>>>|<<|>>|[-+*/%&|^<>=!])=?|\\S)");
  private static final Pattern ESCAPE =
      Pattern.compile("\\\\(u+\\p{XDigit}{4}|[0-3]?[0-7]{1,2}|.)");

  private Tokens() {}

  static List<String> of(String text) {
    List<String> tokens = new ArrayList<>();
    for (Matcher matcher = TOKEN.matcher(text); matcher.find(); ) tokens.add(matcher.group(1));
    return tokens;
  }

  static boolean isName(String token) {
    return !token.isEmpty() && Character.isJavaIdentifierStart(token.codePointAt(0));
  }

  static boolean isLiteral(String token) {
    return token.matches("(?s)true|false|null|\\.?\\d.*|[\"'].+");
  }

  static Object value(String token) {
    if (isName(token)) return token.equals("null") ? null : Boolean.valueOf(token);
    if (token.startsWith("\"")) return unescaped(token);
    if (token.startsWith("'")) {
      String text = unescaped(token);
      if (text.length() != 1)
        throw new Refusal(token + " is not one character. Strings take double quotes.");
      return text.charAt(0);
    }
    try {
      return number(token.replace("_", "").toLowerCase(Locale.ROOT));
    } catch (NumberFormatException invalid) {
      throw new Refusal(token + " is not a valid number, or is too large for its type.");
    }
  }

  private static Object number(String text) {
    boolean isHex = text.startsWith("0x");
    if (!isHex && text.endsWith("f")) return Float.valueOf(text);
    if (!isHex && text.matches(".*[.ed].*")) return Double.valueOf(text);
    boolean isLong = text.endsWith("l");
    String digits = isLong ? text.substring(0, text.length() - 1) : text;
    int radix = isHex ? 16 : digits.startsWith("0b") ? 2 : digits.matches("0.+") ? 8 : 10;
    BigInteger number =
        new BigInteger(radix == 16 || radix == 2 ? digits.substring(2) : digits, radix);
    int bits = (isLong ? 64 : 32) - (radix == 10 ? 1 : 0);
    if (number.bitLength() > bits) throw new NumberFormatException();
    return isLong ? (Object) number.longValue() : (Object) number.intValue();
  }

  private static String unescaped(String token) {
    return ESCAPE
        .matcher(token.substring(1, token.length() - 1))
        .replaceAll(
            match -> {
              String code = match.group(1);
              int known = "btnfrs\"'\\".indexOf(code);
              int c;
              if (code.length() > 4) c = Integer.parseInt(code.substring(code.length() - 4), 16);
              else if (code.matches("[0-7]+")) c = Integer.parseInt(code, 8);
              else if (known >= 0) c = "\b\t\n\f\r \"'\\".charAt(known);
              else throw new Refusal("\\" + code + " is not an escape.");
              return Matcher.quoteReplacement("" + (char) c);
            });
  }
}
