package idegate;

import com.sun.jdi.*;
import com.sun.jdi.event.ExceptionEvent;

/** The story of an exception. */
final class Exceptions {
  private static final int MOST_CAUSES = 3;

  private Exceptions() {}

  /** Null for one that the launcher's native code catches. */
  static String uncaught(ExceptionEvent event, Frame frame) throws Exception {
    ThreadReference thread = event.thread();
    if (thread
        .frame(thread.frameCount() - 1)
        .location()
        .declaringType()
        .name()
        .startsWith("sun.launcher.")) return null;
    ObjectReference exception = event.exception();
    StringBuilder text = new StringBuilder("Uncaught ");
    for (int count = 0; count <= MOST_CAUSES; count++) {
      try {
        text.append(frame.text(exception)).append(origin(exception, frame));
      } catch (Refusal cannotCall) {
        text.append(plainly(exception));
      }
      ObjectReference cause = (ObjectReference) throwableField(exception, "cause");
      if (cause == null || cause.equals(exception) || count == MOST_CAUSES) break;
      text.append("; caused by ");
      exception = cause;
    }
    return text.toString();
  }

  /** Without running any of the program's code. */
  static String plainly(ObjectReference exception) {
    StringReference message = (StringReference) throwableField(exception, "detailMessage");
    return exception.referenceType().name() + (message == null ? "" : ": " + message.value());
  }

  private static Value throwableField(ObjectReference exception, String name) {
    ReferenceType throwable =
        exception.virtualMachine().classesByName("java.lang.Throwable").get(0);
    return exception.getValue(throwable.fieldByName(name));
  }

  /** To the JVM a `finally` block catches, so the stop may be far from the `throw`. */
  private static String origin(ObjectReference exception, Frame frame) throws Exception {
    Value trace = frame.call(exception, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    if (trace == null) return "";
    for (Value element : ((ArrayReference) trace).getValues()) {
      if (Types.isJdk(((StringReference) Contents.field(element, "declaringClass")).value()))
        continue;
      StringReference file = (StringReference) Contents.field(element, "fileName");
      return file == null
          ? ""
          : " (thrown at " + file.value() + ":" + Contents.field(element, "lineNumber") + ")";
    }
    return "";
  }
}
