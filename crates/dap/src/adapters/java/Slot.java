package idegate;

import com.sun.jdi.*;

/** A value with its name and declared type. Its subclasses can be assigned to. */
class Slot {
  final String name;

  /** Null where only the value tells. */
  final String typeName;

  final String genericSignature;
  final Value value;

  Slot(String name, String typeName, String genericSignature, Value value) {
    this.name = name;
    this.typeName = typeName;
    this.genericSignature = genericSignature;
    this.value = value;
  }

  static Slot of(Value value) {
    return new Slot("", null, null, value);
  }

  void set(Value value) throws Exception {
    throw new Refusal("Only a variable, a field or an array element can be assigned to.");
  }

  /**
   * What the compiler would choose overloads by. A type variable is erased, so there the value
   * tells.
   */
  String staticType() {
    boolean isErased = genericSignature != null && genericSignature.matches("\\[*T.*");
    return typeName != null && !isErased ? typeName : value == null ? null : value.type().name();
  }

  String shownType() {
    if (genericSignature != null) return Types.readable(genericSignature);
    return staticType() == null ? null : Types.simpleName(staticType());
  }

  static final class OfLocal extends Slot {
    private final Frame frame;
    private final LocalVariable local;

    OfLocal(Frame frame, LocalVariable local, Value value) {
      super(local.name(), local.typeName(), local.genericSignature(), value);
      this.frame = frame;
      this.local = local;
    }

    @Override
    void set(Value value) throws Exception {
      frame.live().setValue(local, value);
    }
  }

  static final class OfField extends Slot {
    /** Null will do for a static field. */
    final ObjectReference object;

    final Field field;

    OfField(ObjectReference object, Field field) {
      this(
          object,
          field,
          field.isStatic() ? field.declaringType().getValue(field) : object.getValue(field));
    }

    OfField(ObjectReference object, Field field, Value value) {
      super(field.name().replace("val$", ""), field.typeName(), field.genericSignature(), value);
      this.object = object;
      this.field = field;
    }

    @Override
    void set(Value value) throws Exception {
      if (field.isFinal()) throw new Refusal("`" + name + "` is final.");
      if (field.isStatic()) ((ClassType) field.declaringType()).setValue(field, value);
      else object.setValue(field, value);
    }
  }

  static final class OfElement extends Slot {
    private final ArrayReference array;
    private final int index;

    OfElement(ArrayReference array, int index) {
      super("[" + index + "]", Types.element(array.type().name()), null, array.getValue(index));
      this.array = array;
      this.index = index;
    }

    @Override
    void set(Value value) throws Exception {
      array.setValue(index, value);
    }
  }
}
