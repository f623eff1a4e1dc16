package idegate;

import com.sun.jdi.*;
import java.util.*;

/** Values as one line, and their members. None of the user's code is run for it. */
final class Display {
  private static final int LINE_CHARS = 200;
  private static final int BRIEF_CHARS = 60;
  private static final int TEXT_CHARS = 100_000;
  private static final int MOST_PREVIEWED = 50;
  private static final int DEEPEST = 3;

  /** Classes of the JDK whose fields say little, and whose `toString` is harmless. */
  private static final String SELF_DESCRIBING =
      "java\\.(math\\.Big\\w+|time\\.\\w+|util\\.(UUID|Locale)|io\\.File|net\\.URI"
          + "|lang\\.StringBuilder)|sun\\.nio\\.fs\\.\\w+Path";

  private final Frame frame;

  Display(Frame frame) {
    this.frame = frame;
  }

  String line(Value value) throws Exception {
    return value instanceof StringReference
        ? quoted(((StringReference) value).value(), '"', TEXT_CHARS)
        : show(value, LINE_CHARS, 0);
  }

  String brief(Value value) throws Exception {
    return show(value, BRIEF_CHARS, 1);
  }

  static String identity(ObjectReference object) {
    return Types.simpleName(object.referenceType().name()) + "@" + object.uniqueID();
  }

  static boolean hasMembers(Value value) {
    if (!(value instanceof ObjectReference)
        || value instanceof StringReference
        || Primitives.of(value) != null) return false;
    Contents contents = Contents.of(value);
    return contents != null ? contents.size > 0 : !fields((ObjectReference) value).isEmpty();
  }

  List<Slot> members(ObjectReference object, int start, int most) throws Exception {
    List<Slot> members = new ArrayList<>();
    Contents contents = Contents.of(object);
    if (contents == null) {
      List<Field> fields = fields(object);
      fields =
          fields.subList(
              Math.min(start, fields.size()), (int) Math.min((long) start + most, fields.size()));
      Map<Field, Value> values = object.getValues(fields);
      for (Field field : fields) members.add(new Slot.OfField(object, field, values.get(field)));
      return members;
    }
    for (Iterator<Value> values = contents.read(start, most).iterator(); values.hasNext(); ) {
      String name = contents.isMap ? brief(values.next()) : "" + start++;
      members.add(new Slot("[" + name + "]", null, null, values.next()));
    }
    return members;
  }

  private static List<Field> fields(ObjectReference object) {
    List<Field> fields = new ArrayList<>();
    for (ClassType type = Invoker.classOf(object); type != null; type = type.superclass()) {
      List<Field> own =
          new ArrayList<>(type.name().equals("java.lang.Enum") ? List.of() : type.fields());
      own.removeIf(Field::isStatic);
      fields.addAll(Types.isJdk(type.name()) ? fields.size() : 0, own);
    }
    return fields;
  }

  private String show(Value value, int room, int depth) throws Exception {
    Object primitive = Primitives.of(value);
    if (primitive instanceof Character) return quoted(primitive.toString(), '\'', 1);
    if (value == null || primitive != null) return String.valueOf(primitive);
    if (value instanceof VoidValue) return "void";
    if (value instanceof StringReference)
      return quoted(((StringReference) value).value(), '"', Math.max(room, 20));
    if (value instanceof ClassObjectReference)
      return Types.simpleName(((ClassObjectReference) value).reflectedType().name()) + ".class";
    if (value instanceof ThreadReference)
      return "Thread " + quoted(((ThreadReference) value).name(), '"', room);
    ObjectReference object = (ObjectReference) value;
    ReferenceType type = object.referenceType();
    ReferenceType enumeration = Types.ancestor(type, "java.lang.Enum");
    Value constant = enumeration == null ? null : object.getValue(enumeration.fieldByName("name"));
    if (constant != null) return ((StringReference) constant).value();
    if (Types.ancestor(type, "java.lang.Throwable") != null)
      return quoted(Exceptions.plainly(object), '\0', Math.max(room, BRIEF_CHARS));
    if (type.name().matches(SELF_DESCRIBING)) {
      try {
        return quoted(
            frame.text(object),
            type.name().endsWith("Builder") ? '"' : '\0',
            Math.max(room, BRIEF_CHARS));
      } catch (Refusal paused) {
        // Its fields are better than nothing.
      }
    }
    Contents contents = Contents.of(object);
    if (contents == null && fields(object).isEmpty()) return identity(object);
    String head = contents != null ? "size=" + contents.size : Types.simpleName(type.name());
    int count = contents != null ? contents.size : fields(object).size();
    StringJoiner parts = new StringJoiner(", ", head + " {", "}");
    int shown = 0;
    for (Slot member :
        depth < DEEPEST
            ? members(
                object,
                0,
                Math.min(
                    MOST_PREVIEWED,
                    Math.max(room, 0) / (contents != null && contents.isMap ? 10 : 3)))
            : List.<Slot>of()) {
      if (parts.length() >= room) break;
      String name = contents == null || contents.isMap ? member.name + " = " : "";
      int left = Math.min(room - parts.length(), count > 1 ? room / 2 : room);
      parts.add(name + show(member.value, left, depth + 1));
      shown++;
    }
    return (shown < count ? parts.add("…") : parts).toString();
  }

  /** A NUL for `quote` means none. */
  private static String quoted(String text, char quote, int most) {
    String mark = quote == '\0' ? "" : "" + quote;
    StringBuilder out = new StringBuilder(mark);
    text.codePoints()
        .limit(most)
        .forEach(
            c -> {
              int known = "\n\r\t\\".indexOf(c);
              if (known >= 0) out.append('\\').append("nrt\\".charAt(known));
              else if (c < ' ' || Character.getType(c) == Character.SURROGATE)
                out.append(String.format("\\u%04x", c));
              else out.append(c == quote ? "\\" : "").appendCodePoint(c);
            });
    out.append(mark);
    return text.codePointCount(0, text.length()) > most
        ? out + "… (length " + text.length() + ")"
        : out.toString();
  }
}
