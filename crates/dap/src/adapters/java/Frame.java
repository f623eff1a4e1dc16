package idegate;

import com.sun.jdi.*;
import java.util.*;
import java.util.concurrent.Callable;

/**
 * A frame by thread and depth, since each call spoils the JVM's own handles, and the names that it
 * sees.
 */
final class Frame {
  final ThreadReference thread;
  final int depth;
  final VirtualMachine vm;
  final Calls calls;
  private final Sources sources;

  Frame(ThreadReference thread, int depth, Sources sources, Calls calls) {
    this.thread = thread;
    this.depth = depth;
    this.sources = sources;
    this.calls = calls;
    vm = thread.virtualMachine();
  }

  StackFrame live() throws IncompatibleThreadStateException {
    return thread.frame(depth);
  }

  ReferenceType type() throws IncompatibleThreadStateException {
    return live().location().declaringType();
  }

  boolean namesLocals() throws IncompatibleThreadStateException {
    try {
      live().visibleVariables();
      return true;
    } catch (AbsentInformationException | NativeMethodException absent) {
      // A static method without variables has no table, even with -g.
      for (Method method : type().methods()) {
        try {
          if (!method.isAbstract() && !method.isNative() && !method.variables().isEmpty())
            return true;
        } catch (AbsentInformationException alsoAbsent) {
          continue;
        }
      }
      return false;
    }
  }

  /** Arguments, then the others as declared, then what an inner class has captured. */
  List<Slot> locals() throws IncompatibleThreadStateException {
    StackFrame frame = live();
    List<Slot> slots = new ArrayList<>();
    if (frame.location().method().isNative()) return slots;
    ObjectReference self = frame.thisObject();
    if (self != null) slots.add(new Slot("this", null, null, self));
    try {
      List<LocalVariable> locals = new ArrayList<>(frame.visibleVariables());
      Collections.sort(locals);
      Map<LocalVariable, Value> values = frame.getValues(locals);
      for (LocalVariable local : locals)
        slots.add(new Slot.OfLocal(this, local, values.get(local)));
    } catch (AbsentInformationException absent) {
      int number = 0;
      for (Value value : frame.getArgumentValues())
        slots.add(new Slot("arg" + number++, null, null, value));
    }
    for (Field field : self == null ? List.<Field>of() : type().fields()) {
      if (field.name().startsWith("val$")) slots.add(new Slot.OfField(self, field));
    }
    return slots;
  }

  /** `this` and the instances around it, the innermost first. */
  List<ObjectReference> instances() throws IncompatibleThreadStateException {
    List<ObjectReference> instances = new ArrayList<>();
    for (ObjectReference object = live().thisObject();
        object != null && !instances.contains(object); ) {
      instances.add(object);
      Field outer = null;
      for (Field field : object.referenceType().fields())
        if (field.name().startsWith("this$")) outer = field;
      object = outer == null ? null : (ObjectReference) object.getValue(outer);
    }
    return instances;
  }

  /**
   * The classes whose static members `name` may mean: this one, those around it, and imported ones.
   */
  List<ReferenceType> staticScopes(String name) throws Exception {
    List<ReferenceType> types = new ArrayList<>();
    for (String className : enclosingNames()) types.add(load(className));
    for (String imported : sources.imports(type())) {
      String owner = imported.substring(0, Math.max(imported.lastIndexOf('.'), 0));
      boolean mayBeClass = !owner.equals(owner.toLowerCase(Locale.ROOT));
      if (mayBeClass && (imported.endsWith("." + name) || imported.endsWith(".*")))
        types.add(loadQualified(owner));
    }
    types.removeIf(Objects::isNull);
    return types;
  }

  private List<String> enclosingNames() throws IncompatibleThreadStateException {
    List<String> names = new ArrayList<>();
    for (String name = type().name();
        !name.isEmpty();
        name = name.substring(0, Math.max(name.lastIndexOf('$'), 0))) {
      names.add(name);
    }
    return names;
  }

  /** Null if there is none. */
  Slot variable(String name) throws Exception {
    for (Slot local : locals()) if (local.name.equals(name)) return local;
    for (ObjectReference instance : instances()) {
      // A subclass's field of the same name is not what this code means.
      boolean isThis = instance.equals(live().thisObject());
      ReferenceType type = isThis ? type() : instance.referenceType();
      Field field =
          type.fieldByName(name) != null ? type.fieldByName(name) : type.fieldByName("val$" + name);
      if (field != null) return new Slot.OfField(instance, field);
    }
    for (ReferenceType type : staticScopes(name)) {
      Field field = type.fieldByName(name);
      if (field != null && field.isStatic()) return new Slot.OfField(null, field);
    }
    return null;
  }

  /** A class as the source would name it here, or null. `java.util` needs no import. */
  ReferenceType findClass(String name) throws Exception {
    String nested = name.replace('.', '$');
    String first = name.split("\\.")[0];
    List<String> imports = sources.imports(type());
    List<String> candidates = new ArrayList<>();
    for (String outer : enclosingNames()) candidates.add(outer + "$" + nested);
    for (String own : imports)
      if (own.endsWith("." + first)) candidates.add(own + name.substring(first.length()));
    candidates.add(Types.packagePrefix(type().name()) + nested);
    for (String own : imports) if (own.endsWith(".*")) candidates.add(own.replace("*", name));
    candidates.addAll(List.of("java.lang." + nested, name, "java.util." + nested));
    for (String candidate : candidates) {
      ReferenceType type = loadQualified(candidate);
      if (type != null) return type;
    }
    return null;
  }

  /** In `a.B.C`, a part with a capital may be a class that the next is nested in. */
  private ReferenceType loadQualified(String name) throws Exception {
    ReferenceType type = load(name);
    String nested = name.replaceFirst("((?:^|\\.)\\p{Lu}[^.]*)\\.([^.]*)$", "$1\\$$2");
    return type != null || nested.equals(name) ? type : loadQualified(nested);
  }

  /** By binary name, loading it if need be and possible. Null if there is none. */
  ReferenceType load(String name) throws Exception {
    ClassLoaderReference loader = type().classLoader();
    List<ReferenceType> loaded = new ArrayList<>(vm.classesByName(name));
    loaded.removeIf(type -> !type.isPrepared());
    for (ReferenceType type : loaded) {
      boolean isVisible = loaded.size() == 1 || Objects.equals(type.classLoader(), loader);
      if (isVisible && (type instanceof ArrayType || type.isInitialized() || type.equals(type())))
        return type;
    }
    try {
      return forName(name, loader);
    } catch (Refusal absentOrPaused) {
      return loaded.isEmpty() ? null : loaded.get(0);
    }
  }

  private ReferenceType forName(String name, ClassLoaderReference loader) throws Exception {
    String brackets = "";
    for (; name.endsWith("[]"); name = Types.element(name)) brackets += "[";
    int primitive = Types.PRIMITIVES.indexOf(name);
    if (!brackets.isEmpty())
      name =
          brackets + (primitive >= 0 ? "" + Types.DESCRIPTORS.charAt(primitive) : "L" + name + ";");
    ClassType classes = (ClassType) vm.classesByName("java.lang.Class").get(0);
    Method method =
        classes.concreteMethodByName(
            "forName", "(Ljava/lang/String;ZLjava/lang/ClassLoader;)Ljava/lang/Class;");
    List<Value> arguments = Arrays.asList(string(name), vm.mirrorOf(true), loader);
    return ((ClassObjectReference)
            calls.run(thread, () -> classes.invokeMethod(thread, method, arguments, Calls.ALONE)))
        .reflectedType();
  }

  /**
   * The JVM checks a value against a declared type, which its user's class loader must have seen by
   * then.
   */
  <T> T loading(ReferenceType user, Callable<T> action) throws Exception {
    for (Set<String> tried = new HashSet<>(); ; ) {
      try {
        return action.call();
      } catch (ClassNotLoadedException missing) {
        if (!tried.add(missing.className()))
          throw new Refusal(missing.className() + " can't be loaded.");
        forName(missing.className(), user.classLoader());
      } catch (InvalidTypeException mismatch) {
        throw new Refusal("The types don't match: " + mismatch.getMessage() + ".");
      }
    }
  }

  StringReference string(String text) {
    return calls.keep(vm.mirrorOf(text));
  }

  Value call(ObjectReference object, String name, String signature) throws Exception {
    Method method = Invoker.classOf(object).concreteMethodByName(name, signature);
    return calls.run(thread, () -> object.invokeMethod(thread, method, List.of(), Calls.ALONE));
  }

  /** As string concatenation has it. */
  String text(Value value) throws Exception {
    if (value instanceof StringReference) return ((StringReference) value).value();
    if (value == null || Primitives.of(value) != null) return String.valueOf(Primitives.of(value));
    if (value instanceof VoidValue) throw new Refusal("A void method has no value.");
    return text(call((ObjectReference) value, "toString", "()Ljava/lang/String;"));
  }
}
