package idegate;

import com.sun.jdi.*;
import java.util.*;

/** The protocol's view of values: scopes, variables and their references. */
final class Variables {
  /** A reference is a place here, from 1. */
  private final List<Parent> parents = new ArrayList<>();

  private interface Parent {
    List<Json> children(int start, int most) throws Exception;
  }

  void forget() {
    parents.clear();
  }

  Json scopes(Frame frame, Slot returned) {
    parents.add(
        (start, most) -> {
          List<Slot> slots = frame.locals();
          if (returned != null) slots.add(0, returned);
          List<Json> locals = describe(frame, slots);
          if (!frame.namesLocals()) {
            locals.add(
                Json.of(
                    "name",
                    "(locals)",
                    "value",
                    "<unknown: the class was compiled without -g>",
                    "variablesReference",
                    0));
          }
          return locals.subList(
              Math.min(start, locals.size()), (int) Math.min((long) start + most, locals.size()));
        });
    Json scope =
        Json.of(
            "name", "Locals", "presentationHint", "locals", "variablesReference", parents.size());
    return Json.of("scopes", List.of(scope));
  }

  Json children(Json arguments) throws Exception {
    long reference = arguments.number("variablesReference");
    if (reference < 1 || reference > parents.size())
      throw new Refusal("The program has moved since that value was read.");
    int start = (int) Math.min(arguments.number("start"), Integer.MAX_VALUE);
    int count = (int) Math.min(arguments.number("count"), Integer.MAX_VALUE);
    return Json.of(
        "variables",
        parents.get((int) reference - 1).children(start, count == 0 ? Integer.MAX_VALUE : count));
  }

  Json evaluate(Frame frame, String expression) throws Exception {
    return describe(frame, new Evaluator(frame).evaluate(Parser.parse(expression)), "result");
  }

  private List<Json> describe(Frame frame, List<Slot> slots) throws Exception {
    List<Json> described = new ArrayList<>();
    for (Slot slot : slots) {
      try {
        described.add(describe(frame, slot, "value").with("name", slot.name));
      } catch (ObjectCollectedException collected) {
        described.add(
            Json.of("name", slot.name, "value", "<garbage collected>", "variablesReference", 0));
      }
    }
    return described;
  }

  private Json describe(Frame frame, Slot slot, String valueKey) throws Exception {
    Display display = new Display(frame);
    boolean hasMembers = Display.hasMembers(slot.value);
    if (hasMembers)
      parents.add(
          (start, most) ->
              describe(frame, display.members((ObjectReference) slot.value, start, most)));
    return Json.of(
        valueKey,
        display.line(slot.value),
        "type",
        slot.shownType(),
        "variablesReference",
        hasMembers ? parents.size() : 0);
  }
}
