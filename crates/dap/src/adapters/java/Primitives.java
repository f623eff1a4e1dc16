package idegate;

import com.sun.jdi.*;

/** Java's operators and conversions, on the program's primitives as our own boxed values. */
final class Primitives {
  private Primitives() {}

  /** A primitive or the content of a box. Null for anything else. */
  static Object of(Value value) {
    if (value instanceof ObjectReference)
      return Types.unboxed(value.type().name()) == null ? null : of(Contents.field(value, "value"));
    if (value instanceof BooleanValue) return ((BooleanValue) value).value();
    if (value instanceof CharValue) return ((CharValue) value).value();
    if (value instanceof DoubleValue) return ((DoubleValue) value).value();
    if (value instanceof FloatValue) return ((FloatValue) value).value();
    return value instanceof PrimitiveValue
        ? cast(((PrimitiveValue) value).longValue(), value.type().name())
        : null;
  }

  static String typeOf(Object value) {
    return Types.unboxed(value.getClass().getName());
  }

  static Value mirror(VirtualMachine vm, Object value) {
    switch (typeOf(value)) {
      case "boolean":
        return vm.mirrorOf((boolean) value);
      case "char":
        return vm.mirrorOf((char) value);
      case "byte":
        return vm.mirrorOf((byte) value);
      case "short":
        return vm.mirrorOf((short) value);
      case "int":
        return vm.mirrorOf((int) value);
      case "long":
        return vm.mirrorOf((long) value);
      case "float":
        return vm.mirrorOf((float) value);
      default:
        return vm.mirrorOf((double) value);
    }
  }

  static Object cast(Object value, String type) {
    if (value instanceof Boolean != type.equals("boolean"))
      throw new Refusal(typeOf(value) + " can't be converted to " + type + ".");
    if (value instanceof Boolean) return value;
    Number number = value instanceof Character ? Integer.valueOf((char) value) : (Number) value;
    switch (type) {
      case "char":
        return (char) number.intValue();
      case "byte":
        return number.byteValue();
      case "short":
        return number.shortValue();
      case "int":
        return number.intValue();
      case "long":
        return number.longValue();
      case "float":
        return number.floatValue();
      default:
        return number.doubleValue();
    }
  }

  private static String promoted(Object left, Object right) {
    String type = "int";
    for (Object operand : new Object[] {left, right})
      if (Types.widens(type, typeOf(operand))) type = typeOf(operand);
    return type;
  }

  static Object unary(String operator, Object value) {
    if (operator.equals("!")) return !(boolean) cast(value, "boolean");
    if (operator.equals("~")) return binary("^", value, -1);
    return binary("*", value, operator.equals("-") ? -1 : 1);
  }

  static Object binary(String operator, Object left, Object right) {
    Object result = null;
    boolean isShift = operator.matches("<<|>>>?");
    String type = promoted(left, isShift ? 0 : right);
    if (left instanceof Boolean && right instanceof Boolean) {
      result = logical(operator, (boolean) left, (boolean) right);
    } else if (left instanceof Boolean || right instanceof Boolean) {
      type = "boolean";
    } else if (Types.widens("float", promoted(left, right))) {
      // A double holds every result of two floats closely enough to round to the same float.
      if (!isShift)
        result =
            real(
                operator,
                (double) cast(cast(left, type), "double"),
                (double) cast(cast(right, type), "double"));
    } else {
      result =
          whole(
              operator, (long) cast(left, "long"), (long) cast(right, "long"), type.equals("int"));
    }
    if (result == null)
      throw new Refusal(
          "`" + operator + "` does not apply to " + typeOf(left) + " and " + typeOf(right) + ".");
    return result instanceof Boolean ? result : cast(result, type);
  }

  private static Object logical(String operator, boolean left, boolean right) {
    switch (operator) {
      case "&":
        return left & right;
      case "|":
        return left | right;
      case "^":
      case "!=":
        return left ^ right;
      case "==":
        return left == right;
      default:
        return null;
    }
  }

  private static Object real(String operator, double left, double right) {
    switch (operator) {
      case "+":
        return left + right;
      case "-":
        return left - right;
      case "*":
        return left * right;
      case "/":
        return left / right;
      case "%":
        return left % right;
      case "<":
        return left < right;
      case ">":
        return left > right;
      case "<=":
        return left <= right;
      case ">=":
        return left >= right;
      case "==":
        return left == right;
      case "!=":
        return left != right;
      default:
        return null;
    }
  }

  private static Object whole(String operator, long left, long right, boolean isInt) {
    if (right == 0 && operator.matches("[/%]")) throw new Refusal("Division by zero.");
    long distance = right & (isInt ? 31 : 63);
    switch (operator) {
      case "+":
        return left + right;
      case "-":
        return left - right;
      case "*":
        return left * right;
      case "/":
        return left / right;
      case "%":
        return left % right;
      case "&":
        return left & right;
      case "|":
        return left | right;
      case "^":
        return left ^ right;
      case "<<":
        return left << distance;
      case ">>":
        return left >> distance;
      case ">>>":
        return (isInt ? left & 0xffffffffL : left) >>> distance;
      default:
        return real(operator, Long.compare(left, right), 0);
    }
  }
}
