package idegate;

import java.util.*;

/** A JSON object, whose absent members read as empty. */
final class Json {
  private final Map<String, Object> members = new LinkedHashMap<>();

  static Json of(Object... namesAndValues) {
    Json json = new Json();
    for (int i = 0; i < namesAndValues.length; i += 2) {
      json.with((String) namesAndValues[i], namesAndValues[i + 1]);
    }
    return json;
  }

  static Json parse(String text) {
    return (Json) new Reader(text).value();
  }

  Json with(String name, Object value) {
    if (value != null) members.put(name, value);
    return this;
  }

  Set<String> names() {
    return members.keySet();
  }

  String text(String name) {
    return (String) members.get(name);
  }

  long number(String name) {
    return ((Number) members.getOrDefault(name, 0)).longValue();
  }

  Json object(String name) {
    return (Json) members.getOrDefault(name, new Json());
  }

  <T> List<T> list(String name, Class<T> type) {
    List<T> items = new ArrayList<>();
    for (Object item : (List<?>) members.getOrDefault(name, List.of())) items.add(type.cast(item));
    return items;
  }

  @Override
  public String toString() {
    StringBuilder out = new StringBuilder();
    write(this, out);
    return out.toString();
  }

  private static void write(Object value, StringBuilder out) {
    String separator = "";
    if (value instanceof Json) {
      out.append('{');
      for (var member : ((Json) value).members.entrySet()) {
        write(member.getKey(), out.append(separator));
        write(member.getValue(), out.append(':'));
        separator = ",";
      }
      out.append('}');
    } else if (value instanceof List) {
      out.append('[');
      for (Object item : (List<?>) value) {
        write(item, out.append(separator));
        separator = ",";
      }
      out.append(']');
    } else if (value instanceof String) {
      out.append('"');
      for (char c : ((String) value).toCharArray()) {
        if (c < ' ') out.append(String.format("\\u%04x", (int) c));
        else out.append(c == '"' || c == '\\' ? "\\" : "").append(c);
      }
      out.append('"');
    } else {
      out.append(value);
    }
  }

  /** Trusts its input, which comes from idegate alone. */
  private static final class Reader {
    private final String text;
    private int at;

    Reader(String text) {
      this.text = text;
    }

    Object value() {
      if (takes('"')) return string();
      if (takes('{')) {
        Json json = new Json();
        for (; !takes('}'); takes(',')) {
          String name = (String) value();
          takes(':');
          json.with(name, value());
        }
        return json;
      }
      if (takes('[')) {
        List<Object> items = new ArrayList<>();
        for (; !takes(']'); takes(',')) items.add(value());
        return items;
      }
      int start = at;
      while (",]} \r\n\t".indexOf(text.charAt(at)) < 0) at++;
      String word = text.substring(start, at);
      if (word.equals("null")) return null;
      if (word.equals("true") || word.equals("false")) return word.equals("true");
      return Double.valueOf(word);
    }

    private boolean takes(char wanted) {
      while (text.charAt(at) <= ' ') at++;
      if (text.charAt(at) != wanted) return false;
      at++;
      return true;
    }

    private String string() {
      StringBuilder out = new StringBuilder();
      for (char c; (c = text.charAt(at++)) != '"'; out.append(c)) {
        if (c != '\\') continue;
        c = text.charAt(at++);
        int known = "bfnrt".indexOf(c);
        if (c == 'u') c = (char) Integer.parseInt(text.substring(at, at += 4), 16);
        else if (known >= 0) c = "\b\f\n\r\t".charAt(known);
      }
      return out.toString();
    }
  }
}
