package idegate;

import com.sun.jdi.*;
import java.util.*;

/** Types by name, which needs none of them to be loaded. */
final class Types {
  static final List<String> JDK = List.of("java.", "javax.", "jdk.", "sun.", "com.sun.");

  /** The numbers come first, each wider than the one before, `char` apart. */
  static final List<String> PRIMITIVES =
      List.of("byte", "short", "char", "int", "long", "float", "double", "boolean");

  private static final List<String> BOXES =
      List.of(
          "java.lang.Byte",
          "java.lang.Short",
          "java.lang.Character",
          "java.lang.Integer",
          "java.lang.Long",
          "java.lang.Float",
          "java.lang.Double",
          "java.lang.Boolean");
  static final String DESCRIPTORS = "BSCIJFDZ";
  static final String OBJECT = "java.lang.Object";

  private Types() {}

  static boolean isJdk(String className) {
    for (String prefix : JDK) if (className.startsWith(prefix)) return true;
    return false;
  }

  static boolean isPrimitive(String name) {
    return name != null && PRIMITIVES.contains(name);
  }

  static String boxOf(String primitive) {
    return BOXES.get(PRIMITIVES.indexOf(primitive));
  }

  /** Null for a class that is no box. */
  static String unboxed(String className) {
    return BOXES.contains(className) ? PRIMITIVES.get(BOXES.indexOf(className)) : null;
  }

  static boolean widens(String from, String to) {
    if (!isPrimitive(from) || !isPrimitive(to)) return false;
    return from.equals(to)
        || !to.equals("boolean")
            && !to.equals("char")
            && PRIMITIVES.indexOf(from) < PRIMITIVES.indexOf(to);
  }

  static String element(String arrayName) {
    return arrayName.substring(0, arrayName.length() - 2);
  }

  /** The type itself or the supertype that has this name, or null. */
  static ReferenceType ancestor(ReferenceType type, String name) {
    if (type.name().equals(name)) return type;
    List<ReferenceType> parents = new ArrayList<>();
    if (type instanceof InterfaceType) parents.addAll(((InterfaceType) type).superinterfaces());
    if (type instanceof ClassType) {
      parents.addAll(((ClassType) type).interfaces());
      if (((ClassType) type).superclass() != null) parents.add(((ClassType) type).superclass());
    }
    for (ReferenceType parent : parents) {
      ReferenceType found = ancestor(parent, name);
      if (found != null) return found;
    }
    return null;
  }

  static boolean isSubtype(VirtualMachine vm, String from, String to) {
    if (isPrimitive(from) || isPrimitive(to)) return from.equals(to);
    if (from.equals(to) || to.equals(OBJECT)) return true;
    if (from.endsWith("[]")) {
      if (to.endsWith("[]")) return isSubtype(vm, element(from), element(to));
      return to.equals("java.lang.Cloneable") || to.equals("java.io.Serializable");
    }
    for (ReferenceType type : vm.classesByName(from)) if (ancestor(type, to) != null) return true;
    return false;
  }

  static boolean isInstance(Value value, String name) {
    ReferenceType type = ((ObjectReference) value).referenceType();
    return ancestor(type, name) != null || isSubtype(value.virtualMachine(), type.name(), name);
  }

  static String packagePrefix(String className) {
    return className.substring(0, className.lastIndexOf('.') + 1);
  }

  /** `Map.Entry`, and `Main$1` for what has no name in the source. */
  static String simpleName(String name) {
    int lambda = name.indexOf("$$Lambda");
    if (lambda >= 0) return simpleName(name.substring(0, lambda)) + "$$Lambda";
    return name.substring(name.lastIndexOf('.') + 1).replaceAll("(?<=\\w)\\$(?=\\p{L})", ".");
  }

  static String methodName(Method method) {
    return simpleName(method.declaringType().name()) + "." + method.name();
  }

  /** `Map<String, int[]>`, from a generic signature. */
  static String readable(String signature) {
    StringBuilder out = new StringBuilder();
    for (int at = 0; at < signature.length(); ) at = readable(signature, at, out);
    return out.toString();
  }

  private static int readable(String signature, int at, StringBuilder out) {
    char kind = signature.charAt(at++);
    if (kind == '[') {
      at = readable(signature, at, out);
      out.append("[]");
    } else if (kind == '+' || kind == '-') {
      at = readable(signature, at, out.append(kind == '+' ? "? extends " : "? super "));
    } else if (kind == 'L' || kind == 'T') {
      for (int start = at; ; at++) {
        char c = signature.charAt(at);
        if (c != ';' && c != '<') continue;
        String part = signature.substring(start, at);
        out.append(part.startsWith(".") ? part : simpleName(part.replace('/', '.')));
        if (c == ';') return at + 1;
        at = readable(signature, at + 1, out.append('<'));
        while (signature.charAt(at) != '>') at = readable(signature, at, out.append(", "));
        out.append('>');
        start = at + 1;
      }
    } else {
      out.append(kind == '*' ? "?" : PRIMITIVES.get(DESCRIPTORS.indexOf(kind)));
    }
    return at;
  }
}
