package idegate;

/**
 * A method or field as a user names it: `add`, `Cart.add`, `shop.Cart#add(int)`, or `Cart.Cart`.
 */
final class MemberName {
  private final String owner;
  private final String name;

  MemberName(String text) {
    String dotted = text.replaceAll("\\(.*|\\s", "").replaceAll("::|#", ".");
    int dot = dotted.lastIndexOf('.');
    owner = dotted.substring(0, Math.max(dot, 0)).replace('$', '.');
    name = dotted.substring(dot + 1);
  }

  boolean hasOwner() {
    return !owner.isEmpty();
  }

  /** For the JVM's own filter on loaded classes, which takes a `*` only at one end. */
  String classPattern() {
    return "*" + owner.substring(owner.lastIndexOf('.') + 1);
  }

  boolean mayBeIn(String className) {
    return hasOwner()
        ? ("." + className.replace('$', '.')).endsWith("." + owner)
        : !Types.isJdk(className);
  }

  boolean matches(String className, String member) {
    if (!mayBeIn(className)) return false;
    boolean namesClass = ("." + className.replace('$', '.')).endsWith("." + name);
    return member.equals(name) || member.equals("<init>") && (namesClass || name.equals("new"));
  }
}
