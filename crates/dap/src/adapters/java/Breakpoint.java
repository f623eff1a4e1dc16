package idegate;

import com.sun.jdi.*;
import com.sun.jdi.request.*;
import java.util.*;

/** One breakpoint of any kind: where it is bound, and what a hit does. */
final class Breakpoint {
  final int id;
  final Json asked;
  final List<EventRequest> requests = new ArrayList<>();
  final Set<ReferenceType> seen = new HashSet<>();
  Binder binder;
  String stopReason = "breakpoint";
  Integer line;

  /** Why it is not verified, or null. */
  String problem;

  volatile boolean isDeleted;

  private Node condition;
  private long hits;

  interface Binder {
    /** The requests that make it stop in this class. */
    List<EventRequest> bind(ReferenceType type) throws AbsentInformationException;
  }

  Breakpoint(int id, Json asked) {
    this.id = id;
    this.asked = asked;
  }

  void parseCondition() {
    try {
      if (asked.text("condition") != null) condition = Parser.parse(asked.text("condition"));
    } catch (Refusal refusal) {
      throw new Refusal("The condition is not valid: " + refusal.getMessage());
    }
  }

  void own(EventRequest request) {
    requests.add(request);
    request.putProperty(Breakpoint.class, this);
    request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    request.enable();
  }

  Json describe() {
    return Json.of("id", id, "verified", problem == null, "message", problem, "line", line);
  }

  /** Counts a hit and says whether it stops. A condition that can't be evaluated throws. */
  boolean stops(Frame frame, Debuggee debuggee) throws Exception {
    if (condition != null && !new Evaluator(frame).test(condition)) return false;
    String first = asked.text("hitCondition");
    if (++hits < (first == null ? 0 : Long.parseLong(first))) return false;
    String message = asked.text("logMessage");
    if (message != null) debuggee.print(fill(message, frame));
    return message == null;
  }

  private static String fill(String message, Frame frame) {
    StringBuilder out = new StringBuilder();
    int at = 0;
    for (int open, close;
        (open = message.indexOf('{', at)) >= 0 && (close = message.indexOf('}', open)) >= 0;
        at = close + 1) {
      out.append(message, at, open);
      try {
        Value value =
            new Evaluator(frame).evaluate(Parser.parse(message.substring(open + 1, close))).value;
        out.append(
            value instanceof StringReference
                ? ((StringReference) value).value()
                : new Display(frame).line(value));
      } catch (Exception fault) {
        out.append('<').append(Refusal.reason(fault)).append('>');
      }
    }
    return out.append(message.substring(at)).toString();
  }
}
