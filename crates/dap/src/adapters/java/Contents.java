package idegate;

import com.sun.jdi.*;
import java.util.*;

/**
 * The elements of an array or of one of the JDK's collections. They are read from its fields, which
 * changes nothing and works after a pause too, when no method can be called.
 */
final class Contents {
  private static final int CHUNK = 256;

  final int size;

  /** For a map, each key is followed by its value. */
  final boolean isMap;

  private final Reader reader;

  private interface Reader {
    List<Value> read(int start, int count);
  }

  private interface Walk {
    /** Adds to `pairs` in order, and may stop once they are `wanted` many. */
    void fill(List<Value> pairs, int wanted);
  }

  private Contents(int size, boolean isMap, Reader reader) {
    this.size = size;
    this.isMap = isMap;
    this.reader = reader;
  }

  List<Value> read(int start, int most) {
    int count = Math.min(most, size - start);
    return count <= 0 ? List.of() : reader.read(start, count);
  }

  /** Null also where there is no such field. */
  static Value field(Value object, String name) {
    Field field =
        object == null ? null : ((ObjectReference) object).referenceType().fieldByName(name);
    return field == null ? null : ((ObjectReference) object).getValue(field);
  }

  /** Null for anything else, which is then shown by its fields. */
  static Contents of(Value value) {
    if (value instanceof ArrayReference) return slice(value, 0, ((ArrayReference) value).length());
    if (!(value instanceof ObjectReference)) return null;
    ClassType type = (ClassType) value.type();
    while (!type.name().startsWith("java.")) type = type.superclass();
    if (!type.name().startsWith("java.util.")) return null;
    try {
      for (; type != null; type = type.superclass()) {
        Contents contents =
            of(
                new Fields((ObjectReference) value, type),
                type.name().substring("java.util.".length()));
        if (contents != null) return contents;
      }
    } catch (NullPointerException | ClassCastException | IndexOutOfBoundsException otherLayout) {
      // Another JDK's, or one that is still being constructed.
    }
    return null;
  }

  /** As the JDK's class sees them, whatever a subclass declares. */
  private static final class Fields {
    final ObjectReference object;
    final ClassType type;

    Fields(ObjectReference object, ClassType type) {
      this.object = object;
      this.type = type;
    }

    Value get(String name) {
      return object.getValue(type.fieldByName(name));
    }

    int number(String name) {
      return ((PrimitiveValue) get(name)).intValue();
    }

    List<Value> array(String name) {
      return ((ArrayReference) get(name)).getValues();
    }
  }

  private static Contents of(Fields own, String kind) {
    switch (kind) {
      case "ArrayList":
        return slice(own.get("elementData"), 0, own.number("size"));
      case "Vector":
        return slice(own.get("elementData"), 0, own.number("elementCount"));
      case "PriorityQueue":
        return slice(own.get("queue"), 0, own.number("size"));
      case "Arrays$ArrayList":
        return of(own.get("a"));
      case "concurrent.CopyOnWriteArrayList":
        return of(own.get("array"));
      case "ImmutableCollections$ListN":
        return of(own.get("elements"));
      case "Collections$UnmodifiableCollection":
      case "Collections$SynchronizedCollection":
        return of(own.get("c"));
      case "Collections$UnmodifiableMap":
      case "Collections$SynchronizedMap":
        return of(own.get("m"));
      case "Collections$EmptyList":
      case "Collections$EmptySet":
      case "Collections$EmptyMap":
        return listed(false, List.of());
      case "Collections$SingletonList":
      case "Collections$SingletonSet":
        return listed(false, Arrays.asList(own.get("element")));
      case "Collections$SingletonMap":
        return listed(true, Arrays.asList(own.get("k"), own.get("v")));
      case "ImmutableCollections$Map1":
        return listed(true, List.of(own.get("k0"), own.get("v0")));
      case "ImmutableCollections$SetN":
        return listed(false, present(own.array("elements")));
      case "ImmutableCollections$MapN":
        return listed(true, present(own.array("table")));
      case "HashSet":
      case "concurrent.ConcurrentHashMap$CollectionView":
      case "HashMap$KeySet":
      case "LinkedHashMap$LinkedKeySet":
        if (kind.endsWith("View") && !own.object.type().name().endsWith("KeySetView")) return null;
        return column(of(own.get(kind.endsWith("KeySet") ? "this$0" : "map")), 0);
      case "HashMap$Values":
      case "LinkedHashMap$LinkedValues":
        return column(of(own.get("this$0")), 1);
      case "TreeSet":
        return column(of(own.get("m")), 0);
      case "HashMap":
        return hashed(own.number("size"), own.get("table"), "value");
      case "Properties":
        return own.type.fieldByName("map") == null ? null : of(own.get("map"));
      case "Hashtable":
        return hashed(own.number("count"), own.get("table"), "value");
      case "LinkedHashMap":
        return walked(
            own.number("size"),
            (pairs, wanted) -> chain(own.get("head"), "key", "value", "after", pairs, wanted));
      case "LinkedList":
        return column(
            walked(
                own.number("size"),
                (pairs, wanted) -> chain(own.get("first"), "item", "", "next", pairs, wanted)),
            0);
      case "TreeMap":
        return walked(
            own.number("size"), (pairs, wanted) -> inOrder(own.get("root"), pairs, wanted));
      case "concurrent.ConcurrentHashMap":
        int size = own.number("baseCount");
        for (Value cell :
            own.get("counterCells") == null
                ? List.<Value>of()
                : present(own.array("counterCells"))) {
          size += ((PrimitiveValue) field(cell, "value")).intValue();
        }
        return own.get("nextTable") == null ? hashed(size, own.get("table"), "val") : null;
      case "ImmutableCollections$List12":
      case "ImmutableCollections$Set12":
        // A plain Object stands for no second element.
        Value second = own.get("e1");
        boolean isSingle = second == null || second.type().name().equals(Types.OBJECT);
        return listed(false, isSingle ? List.of(own.get("e0")) : List.of(own.get("e0"), second));
      case "ArrayDeque":
        List<Value> ring = new ArrayList<>(own.array("elements"));
        Collections.rotate(ring, -own.number("head"));
        return listed(false, present(ring));
      case "EnumMap":
        List<Value> keys = own.array("keyUniverse"),
            values = own.array("vals"),
            pairs = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++)
          if (values.get(i) != null) Collections.addAll(pairs, keys.get(i), values.get(i));
        return listed(true, pairs);
      case "RegularEnumSet":
        List<Value> universe = own.array("universe"), members = new ArrayList<>();
        long bits = ((LongValue) own.get("elements")).value();
        for (int i = 0; i < universe.size(); i++)
          if ((bits >>> i & 1) != 0) members.add(universe.get(i));
        return listed(false, members);
      default:
        return null;
    }
  }

  private static List<Value> present(List<Value> values) {
    List<Value> present = new ArrayList<>(values);
    present.removeIf(Objects::isNull);
    return present;
  }

  private static Contents slice(Value array, int offset, int size) {
    return new Contents(
        size, false, (start, count) -> ((ArrayReference) array).getValues(offset + start, count));
  }

  private static Contents listed(boolean isMap, List<Value> values) {
    int width = isMap ? 2 : 1;
    return new Contents(
        values.size() / width,
        isMap,
        (start, count) -> values.subList(start * width, (start + count) * width));
  }

  private static Contents column(Contents map, int column) {
    return new Contents(
        map.size,
        false,
        (start, count) -> {
          List<Value> pairs = map.read(start, count), values = new ArrayList<>();
          for (int i = column; i < pairs.size(); i += 2) values.add(pairs.get(i));
          return values;
        });
  }

  private static Contents walked(int size, Walk walk) {
    return new Contents(
        size,
        true,
        (start, count) -> {
          List<Value> pairs = new ArrayList<>();
          walk.fill(pairs, 2 * (start + count));
          return pairs.subList(
              Math.min(2 * start, pairs.size()), Math.min(2 * (start + count), pairs.size()));
        });
  }

  private static Contents hashed(int size, Value table, String valueField) {
    return walked(
        size,
        (pairs, wanted) -> {
          ArrayReference buckets = (ArrayReference) table;
          for (int at = 0;
              buckets != null && at < buckets.length() && pairs.size() < wanted;
              at += CHUNK) {
            for (Value bucket :
                present(buckets.getValues(at, Math.min(CHUNK, buckets.length() - at)))) {
              Value first =
                  bucket.type().name().endsWith("$TreeBin") ? field(bucket, "first") : bucket;
              chain(first, "key", valueField, "next", pairs, wanted);
            }
          }
        });
  }

  private static void chain(
      Value node, String key, String value, String next, List<Value> pairs, int wanted) {
    for (; node != null && pairs.size() < wanted; node = field(node, next)) {
      Collections.addAll(pairs, field(node, key), field(node, value));
    }
  }

  private static void inOrder(Value node, List<Value> pairs, int wanted) {
    if (node == null || pairs.size() >= wanted) return;
    inOrder(field(node, "left"), pairs, wanted);
    Collections.addAll(pairs, field(node, "key"), field(node, "value"));
    inOrder(field(node, "right"), pairs, wanted);
  }
}
