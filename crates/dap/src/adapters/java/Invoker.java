package idegate;

import com.sun.jdi.*;
import java.util.*;

/** Choosing among overloads as the compiler does, converting arguments, and making the call. */
final class Invoker {
  private enum Phase {
    STRICT,
    BOXING,
    VARARGS
  }

  private final Frame frame;
  private final VirtualMachine vm;

  Invoker(Frame frame) {
    this.frame = frame;
    vm = frame.vm;
  }

  /** An array has Object's methods. */
  static ClassType classOf(ObjectReference object) {
    return (ClassType)
        (object instanceof ArrayReference
            ? object.virtualMachine().classesByName(Types.OBJECT).get(0)
            : object.referenceType());
  }

  /** `object` is null for a static method or a constructor. */
  Value call(
      ReferenceType type, ObjectReference object, String name, List<Slot> arguments, int options)
      throws Exception {
    boolean isConstructor = name.equals("<init>");
    List<Method> methods = new ArrayList<>(type.methodsByName(name));
    methods.removeIf(
        method ->
            isConstructor
                ? !method.declaringType().equals(type)
                : object == null && !method.isStatic());
    String title = Types.simpleName(type.name()) + (isConstructor ? "" : "." + name);
    if (methods.isEmpty())
      throw new Refusal(
          "There is no "
              + (isConstructor ? "constructor " : object == null ? "static method " : "method ")
              + title
              + ".");
    // The source may rely on what erasure hides, so the values' own types get a turn as well.
    List<Slot> bare = new ArrayList<>();
    for (Slot argument : arguments) bare.add(Slot.of(argument.value));
    for (List<Slot> typed : List.of(arguments, bare)) {
      for (Phase phase : Phase.values()) {
        Method method = choose(methods, typed, phase, title);
        if (method != null)
          return invoke(method, object, convert(method, arguments, phase), options | Calls.ALONE);
      }
    }
    StringJoiner given = new StringJoiner(", ", "(", ")");
    for (Slot argument : arguments) given.add(String.valueOf(argument.shownType()));
    throw new Refusal("No overload of " + title + " takes " + given + ".");
  }

  private Method choose(List<Method> methods, List<Slot> arguments, Phase phase, String title) {
    List<Method> fitting = new ArrayList<>(methods);
    fitting.removeIf(method -> !applies(method, arguments, phase));
    // A bridge counts only where it alone makes an inherited method public.
    if (fitting.stream().anyMatch(method -> !method.isBridge())) fitting.removeIf(Method::isBridge);
    // What the JDK keeps to itself is no rival to what the source could call.
    if (fitting.stream().anyMatch(Method::isPublic))
      fitting.removeIf(method -> !method.isPublic() && Types.isJdk(method.declaringType().name()));
    for (Method method : fitting) {
      if (fitting.stream().allMatch(other -> isAsSpecific(method, other, arguments.size(), phase)))
        return method;
    }
    if (fitting.isEmpty()) return null;
    throw new Refusal("The call of " + title + " is ambiguous. Cast its arguments.");
  }

  private static String parameter(Method method, int index, Phase phase) {
    List<String> types = method.argumentTypeNames();
    return phase == Phase.VARARGS && index >= types.size() - 1
        ? Types.element(types.get(types.size() - 1))
        : types.get(index);
  }

  private boolean applies(Method method, List<Slot> arguments, Phase phase) {
    int count = method.argumentTypeNames().size();
    if (phase == Phase.VARARGS
        ? !method.isVarArgs() || arguments.size() < count - 1
        : arguments.size() != count) return false;
    for (int i = 0; i < arguments.size(); i++) {
      if (!fits(arguments.get(i), parameter(method, i, phase), phase != Phase.STRICT)) return false;
    }
    return true;
  }

  private boolean isAsSpecific(Method method, Method other, int count, Phase phase) {
    for (int i = 0; i < count; i++) {
      String own = parameter(method, i, phase), others = parameter(other, i, phase);
      if (!Types.widens(own, others) && !Types.isSubtype(vm, own, others)) return false;
    }
    return true;
  }

  private boolean fits(Slot argument, String to, boolean mayBox) {
    String from = argument.staticType();
    if (from == null) return !Types.isPrimitive(to);
    if (from.equals("void")) return false;
    if (Types.isPrimitive(from) == Types.isPrimitive(to)) {
      if (argument.value instanceof ObjectReference && argument.value.type().name().equals(from))
        return Types.isInstance(argument.value, to);
      return Types.widens(from, to) || Types.isSubtype(vm, from, to);
    }
    return mayBox
        && (Types.isPrimitive(to)
            ? Types.widens(Types.unboxed(from), to)
            : Types.isSubtype(vm, Types.boxOf(from), to));
  }

  private List<Value> convert(Method method, List<Slot> arguments, Phase phase) throws Exception {
    List<String> types = method.argumentTypeNames();
    List<Value> values = new ArrayList<>();
    for (int i = 0; i < types.size(); i++) {
      boolean isRest = phase == Phase.VARARGS && i == types.size() - 1;
      values.add(
          isRest
              ? array(types.get(i), arguments.subList(i, arguments.size()))
              : convert(arguments.get(i).value, types.get(i)));
    }
    return values;
  }

  /** As an assignment does. */
  Value convert(Value value, String to) throws Exception {
    String primitive =
        Types.isPrimitive(to) ? to : value instanceof PrimitiveValue ? Types.unboxed(to) : null;
    Object content = Primitives.of(value);
    if (primitive != null && content != null) {
      Object converted = Primitives.cast(content, primitive);
      boolean isSmall =
          content instanceof Integer
              && Types.widens(primitive, "int")
              && content.equals(Primitives.cast(converted, "int"));
      if (isSmall || Types.widens(Primitives.typeOf(content), primitive)) {
        Value mirrored = Primitives.mirror(vm, converted);
        return primitive.equals(to) ? mirrored : box(mirrored);
      }
    } else if (primitive == null && !(value instanceof VoidValue)) {
      Value object = value instanceof PrimitiveValue ? box(value) : value;
      if (object == null || Types.isInstance(object, to)) return object;
    }
    throw new Refusal(
        (value == null ? "null" : Types.simpleName(value.type().name()))
            + " can't be converted to "
            + Types.simpleName(to)
            + ".");
  }

  private Value box(Value primitive) throws Exception {
    return call(
        loaded(Types.boxOf(primitive.type().name())),
        null,
        "valueOf",
        List.of(Slot.of(primitive)),
        0);
  }

  private ReferenceType loaded(String name) throws Exception {
    ReferenceType type = frame.load(name);
    if (type == null) throw new Refusal(name + " can't be loaded here.");
    return type;
  }

  ArrayReference array(String type, int length) throws Exception {
    if (length < 0) throw new Refusal("An array's length can't be negative.");
    return frame.calls.keep(((ArrayType) loaded(type)).newInstance(length));
  }

  ArrayReference array(String type, List<Slot> elements) throws Exception {
    ArrayReference array = array(type, elements.size());
    for (int i = 0; i < elements.size(); i++)
      assign(new Slot.OfElement(array, i), elements.get(i).value);
    return array;
  }

  Value assign(Slot target, Value value) throws Exception {
    Value converted = target.typeName == null ? value : convert(value, target.typeName);
    ReferenceType user =
        target instanceof Slot.OfField
            ? ((Slot.OfField) target).field.declaringType()
            : frame.type();
    return frame.loading(
        user,
        () -> {
          target.set(converted);
          return converted;
        });
  }

  private Value invoke(Method method, ObjectReference object, List<Value> values, int options)
      throws Exception {
    ThreadReference thread = frame.thread;
    ReferenceType owner = method.declaringType();
    return frame.loading(
        owner,
        () ->
            frame.calls.run(
                thread,
                () -> {
                  if (method.isConstructor())
                    return ((ClassType) owner).newInstance(thread, method, values, options);
                  if (!method.isStatic())
                    return object.invokeMethod(thread, method, values, options);
                  if (owner instanceof InterfaceType)
                    return ((InterfaceType) owner).invokeMethod(thread, method, values, options);
                  return ((ClassType) owner).invokeMethod(thread, method, values, options);
                }));
  }
}
