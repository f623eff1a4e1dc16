package idegate;

import com.sun.jdi.*;
import idegate.Node.Kind;
import java.util.*;

/** Interprets an expression in a frame. Private members are as reachable as any. */
final class Evaluator {
  private final Frame frame;
  private final Invoker invoker;

  Evaluator(Frame frame) {
    this.frame = frame;
    invoker = new Invoker(frame);
  }

  boolean test(Node node) throws Exception {
    Object value = Primitives.of(evaluate(node).value);
    if (!(value instanceof Boolean)) throw new Refusal("A condition must be a boolean.");
    return (boolean) value;
  }

  Slot evaluate(Node node) throws Exception {
    List<Node> parts = node.parts;
    switch (node.kind) {
      case LITERAL:
        if (node.literal instanceof String) return Slot.of(frame.string((String) node.literal));
        return node.literal == null ? Slot.of(null) : primitive(node.literal);
      case NAME:
        return name(node.text);
      case FIELD:
        return field(parts.get(0), node.text);
      case INDEX:
        return element(evaluate(parts.get(0)), index(parts.get(1)));
      case CALL:
        return Slot.of(call(parts.get(0), node.text, parts.subList(1, parts.size())));
      case NEW:
        return Slot.of(invoker.call(existingClass(node.text), null, "<init>", all(parts), 0));
      case FILLED_ARRAY:
        return Slot.of(invoker.array(typeName(node.text), all(parts)));
      case NEW_ARRAY:
        List<Integer> lengths = new ArrayList<>();
        for (Node part : parts) lengths.add(index(part));
        return Slot.of(emptyArray(typeName(node.text), lengths));
      case CAST:
        return cast(evaluate(parts.get(0)), typeName(node.text));
      case INSTANCE_OF:
        Value value = evaluate(parts.get(0)).value;
        return primitive(
            value instanceof ObjectReference && Types.isInstance(value, typeName(node.text)));
      case CONDITIONAL:
        return evaluate(parts.get(test(parts.get(0)) ? 1 : 2));
      case ASSIGN:
        return assign(evaluate(parts.get(0)), node.text, evaluate(parts.get(1)));
      case BINARY:
        if (node.text.equals("&&")) return primitive(test(parts.get(0)) && test(parts.get(1)));
        if (node.text.equals("||")) return primitive(test(parts.get(0)) || test(parts.get(1)));
        Slot left = evaluate(parts.get(0)), right = evaluate(parts.get(1));
        if (node.text.matches("[=!]=") && haveSameText(left, right)) {
          left = internIfLiteral(parts.get(0), left);
          right = internIfLiteral(parts.get(1), right);
        }
        return binary(node.text, left, right);
      default:
        Slot operand = evaluate(parts.get(0));
        if (node.text.length() == 1)
          return primitive(Primitives.unary(node.text, content(operand, node.text)));
        content(operand, node.text);
        Slot changed = assign(operand, node.text.substring(1), primitive(1));
        return node.kind == Kind.POSTFIX ? Slot.of(operand.value) : changed;
    }
  }

  private List<Slot> all(List<Node> nodes) throws Exception {
    List<Slot> slots = new ArrayList<>();
    for (Node node : nodes) slots.add(evaluate(node));
    return slots;
  }

  private Slot primitive(Object value) {
    return Slot.of(Primitives.mirror(frame.vm, value));
  }

  private static Object content(Slot slot, String operator) {
    Object content = Primitives.of(slot.value);
    if (content == null)
      throw new Refusal(
          "`"
              + operator
              + "` does not apply to "
              + (slot.value == null ? "null" : slot.shownType())
              + ".");
    return content;
  }

  private Slot name(String name) throws Exception {
    Slot slot = frame.variable(name.equals("super") ? "this" : name);
    if (slot == null) throw unknown(name);
    if (!name.equals("super")) return slot;
    return new Slot(name, ((ClassType) frame.type()).superclass().name(), null, slot.value);
  }

  private Refusal unknown(String name) throws Exception {
    String why =
        frame.namesLocals()
            ? ""
            : " Its class was compiled without -g, so locals have no names; the arguments are arg0,"
                  + " arg1 and so on.";
    return new Refusal(
        "There is no `"
            + name
            + "` in "
            + Types.methodName(frame.live().location().method())
            + " at this line."
            + why);
  }

  /**
   * The class that `node` names, or null if it is a value. As in Java, a variable hides a class.
   */
  private ReferenceType asClass(Node node) throws Exception {
    String name = node.dottedName();
    if (name == null
        || name.matches("(.*\\.)?(this|super|class)(\\..*)?")
        || frame.variable(name.split("\\.")[0]) != null) return null;
    if (node.kind == Kind.FIELD) {
      ReferenceType owner = asClass(node.parts.get(0));
      if (owner != null)
        return owner.fieldByName(node.text) != null
            ? null
            : frame.load(owner.name() + "$" + node.text);
    }
    return frame.findClass(name);
  }

  private ReferenceType existingClass(String name) throws Exception {
    ReferenceType type = frame.findClass(name);
    if (type == null) throw new Refusal("There is no class `" + name + "` here.");
    return type;
  }

  private String typeName(String written) throws Exception {
    if (written.endsWith("[]")) return typeName(Types.element(written)) + "[]";
    return Types.isPrimitive(written) ? written : existingClass(written).name();
  }

  private static ObjectReference object(Slot slot, String member) {
    if (slot.value instanceof ObjectReference) return (ObjectReference) slot.value;
    String subject = slot.name.isEmpty() ? "The value" : "`" + slot.name + "`";
    throw new Refusal(
        subject
            + " is "
            + (slot.value == null ? "null" : "of type " + slot.shownType())
            + ", so it has no `"
            + member
            + "`.");
  }

  private Slot field(Node owner, String name) throws Exception {
    ReferenceType type = asClass(owner);
    if (type != null) return staticMember(type, name);
    Slot slot = evaluate(owner);
    ObjectReference object = object(slot, name);
    if (object instanceof ArrayReference && name.equals("length"))
      return primitive(((ArrayReference) object).length());
    // Fields are not overridden: the declared type's comes first.
    ReferenceType declared =
        slot.name.equals("this")
            ? frame.type()
            : Types.ancestor(object.referenceType(), slot.staticType());
    Field field = declared == null ? null : declared.fieldByName(name);
    if (field == null) field = object.referenceType().fieldByName(name);
    if (field == null)
      throw new Refusal(Types.simpleName(object.type().name()) + " has no field `" + name + "`.");
    return new Slot.OfField(object, field);
  }

  private Slot staticMember(ReferenceType type, String name) throws Exception {
    if (name.equals("class")) return Slot.of(type.classObject());
    if (name.equals("this")) {
      for (ObjectReference instance : frame.instances())
        if (Types.isInstance(instance, type.name())) return Slot.of(instance);
    }
    Field field = type.fieldByName(name);
    if (field == null || !field.isStatic())
      throw new Refusal(Types.simpleName(type.name()) + " has no static field `" + name + "`.");
    return new Slot.OfField(null, field);
  }

  private int index(Node node) throws Exception {
    return ((IntegerValue) invoker.convert(evaluate(node).value, "int")).value();
  }

  private static Slot element(Slot slot, int index) {
    if (!(object(slot, "[" + index + "]") instanceof ArrayReference))
      throw new Refusal(slot.shownType() + " is not an array. Call `get`.");
    ArrayReference array = (ArrayReference) slot.value;
    if (index < 0 || index >= array.length())
      throw new Refusal("Index " + index + " is out of bounds for length " + array.length() + ".");
    return new Slot.OfElement(array, index);
  }

  private Value emptyArray(String type, List<Integer> lengths) throws Exception {
    ArrayReference array = invoker.array(type, lengths.get(0));
    for (int i = 0; lengths.size() > 1 && i < array.length(); i++) {
      invoker.assign(
          new Slot.OfElement(array, i),
          emptyArray(Types.element(type), lengths.subList(1, lengths.size())));
    }
    return array;
  }

  private Value call(Node receiver, String name, List<Node> arguments) throws Exception {
    if (receiver == null) {
      for (ObjectReference instance : frame.instances()) {
        ReferenceType type = instance.referenceType();
        if (!type.methodsByName(name).isEmpty())
          return invoker.call(type, instance, name, all(arguments), 0);
      }
      for (ReferenceType type : frame.staticScopes(name)) {
        if (!type.methodsByName(name).isEmpty())
          return invoker.call(type, null, name, all(arguments), 0);
      }
      throw new Refusal("There is no method `" + name + "` here.");
    }
    ReferenceType type = asClass(receiver);
    if (type != null) return invoker.call(type, null, name, all(arguments), 0);
    ObjectReference object = object(evaluate(receiver), name + "()");
    if (!"super".equals(receiver.dottedName()))
      return invoker.call(Invoker.classOf(object), object, name, all(arguments), 0);
    return invoker.call(
        ((ClassType) frame.type()).superclass(),
        object,
        name,
        all(arguments),
        ObjectReference.INVOKE_NONVIRTUAL);
  }

  private Slot cast(Slot slot, String type) throws Exception {
    if (Types.isPrimitive(type))
      return primitive(Primitives.cast(content(slot, "(" + type + ")"), type));
    return new Slot("", type, null, invoker.convert(slot.value, type));
  }

  private Slot assign(Slot target, String operator, Slot source) throws Exception {
    if (!operator.isEmpty()) {
      source = binary(operator, target, source);
      Object before = Primitives.of(target.value);
      if (before != null) source = cast(source, Primitives.typeOf(before));
    }
    return new Slot(
        target.name,
        target.typeName,
        target.genericSignature,
        invoker.assign(target, source.value));
  }

  private Slot binary(String operator, Slot left, Slot right) throws Exception {
    if (operator.equals("+") && (isText(left) || isText(right)))
      return Slot.of(frame.string(frame.text(left.value) + frame.text(right.value)));
    if (operator.matches("[=!]=")
        && !(left.value instanceof PrimitiveValue)
        && !(right.value instanceof PrimitiveValue)) {
      boolean isSame = Objects.equals(left.value, right.value);
      return primitive(isSame == operator.equals("=="));
    }
    return primitive(
        Primitives.binary(operator, content(left, operator), content(right, operator)));
  }

  private boolean haveSameText(Slot left, Slot right) throws Exception {
    return left.value instanceof StringReference
        && right.value instanceof StringReference
        && frame.text(left.value).equals(frame.text(right.value));
  }

  /** As the program's literals are. That takes a call, so it is done only where it can matter. */
  private Slot internIfLiteral(Node node, Slot slot) throws Exception {
    if (node.kind != Kind.LITERAL) return slot;
    return Slot.of(frame.call((ObjectReference) slot.value, "intern", "()Ljava/lang/String;"));
  }

  private static boolean isText(Slot slot) {
    return slot.value instanceof StringReference || "java.lang.String".equals(slot.typeName);
  }
}
