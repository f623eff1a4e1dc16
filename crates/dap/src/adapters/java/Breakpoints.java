package idegate;

import com.sun.jdi.*;
import com.sun.jdi.event.ClassPrepareEvent;
import com.sun.jdi.request.*;
import java.nio.file.Path;
import java.util.*;

/** Binding breakpoints to classes, those loaded now and those to come. */
final class Breakpoints {
  private final VirtualMachine vm;
  private final EventRequestManager manager;
  private final Client client;
  private final ClassFiles classFiles;

  /**
   * By file or command, then by the request's text, so that one that is sent again keeps its hits.
   */
  private final Map<String, Map<String, Breakpoint>> groups = new HashMap<>();

  /** Fields that were looked up at a stop, by data id. Any other data id is a field's name. */
  private final Map<String, Slot.OfField> watched = new HashMap<>();

  private int lastId;

  Breakpoints(VirtualMachine vm, Client client, ClassFiles classFiles) {
    this.vm = vm;
    this.client = client;
    this.classFiles = classFiles;
    manager = vm.eventRequestManager();
  }

  synchronized Json set(String command, Json arguments) {
    String file = arguments.object("source").text("path");
    Map<String, Breakpoint> now = new HashMap<>();
    Map<String, Breakpoint> before = groups.put(file == null ? command : file, now);
    List<Json> answers = new ArrayList<>();
    for (Json asked : arguments.list("breakpoints", Json.class)) {
      Breakpoint point = before == null ? null : before.remove(asked.toString());
      if (point == null) point = create(asked, file);
      now.put(asked.toString(), point);
      answers.add(point.describe());
    }
    for (Breakpoint point : before == null ? List.<Breakpoint>of() : before.values()) {
      point.isDeleted = true;
      manager.deleteEventRequests(point.requests);
    }
    return Json.of("breakpoints", answers);
  }

  synchronized void prepared(ClassPrepareEvent event) {
    Breakpoint point = (Breakpoint) event.request().getProperty(Breakpoint.class);
    if (point.isDeleted) return;
    String before = point.problem;
    bind(point, event.referenceType());
    if (!Objects.equals(before, point.problem)) {
      client.event("breakpoint", "reason", "changed", "breakpoint", point.describe());
    }
  }

  Json watchable(String expression, Frame frame) throws Exception {
    Slot slot = null;
    try {
      if (frame != null) slot = new Evaluator(frame).evaluate(Parser.parse(expression));
    } catch (Refusal refusal) {
      if (!classFiles.declares(new MemberName(expression), true)) throw refusal;
    }
    if (slot == null) return Json.of("dataId", expression, "description", expression);
    if (!(slot instanceof Slot.OfField)) {
      throw new Refusal("The JVM can watch only fields, not local variables or array elements.");
    }
    String id = "#" + watched.size();
    watched.put(id, (Slot.OfField) slot);
    return Json.of("dataId", id, "description", expression);
  }

  private Breakpoint create(Json asked, String file) {
    Breakpoint point = new Breakpoint(++lastId, asked);
    try {
      point.parseCondition();
      if (file != null) onLine(point, Path.of(file));
      else if (asked.text("name") != null) onMethod(point, new MemberName(asked.text("name")));
      else onField(point, asked.text("dataId"));
    } catch (Refusal refusal) {
      point.problem = refusal.getMessage();
    }
    return point;
  }

  private void onLine(Breakpoint point, Path file) {
    String name = file.getFileName().toString();
    if (!name.matches(".*\\.(java|kt|groovy|scala)"))
      throw new Refusal("It is not in a Java source file.");
    String prefix = Sources.packagePrefix(file);
    int asked = (int) point.asked.number("line");
    TreeSet<Integer> lines = classFiles.lines(prefix, name);
    point.line = lines == null ? Integer.valueOf(asked) : lines.ceiling(asked);
    if (point.line == null)
      throw new Refusal("The classes of " + name + " have no code at or after line " + asked + ".");
    if (lines == null) {
      point.problem =
          "No class with debug information for this line is on the classpath, or has been loaded so"
              + " far.";
    }
    point.binder =
        type -> {
          boolean isOwn =
              Types.packagePrefix(type.name()).equals(prefix) && type.sourceName().equals(name);
          return isOwn ? atLine(type, point.line) : List.of();
        };
    ClassPrepareRequest loads = manager.createClassPrepareRequest();
    loads.addSourceNameFilter(name);
    follow(point, loads);
  }

  /**
   * A line's code may come in pieces, as in a loop's head or a call over several lines, and only
   * the first should stop. But each copy of a `finally` block should. Those begin alike, but for
   * the one that begins by storing an exception.
   */
  private List<EventRequest> atLine(ReferenceType type, int line)
      throws AbsentInformationException {
    List<EventRequest> requests = new ArrayList<>();
    Map<Method, Byte> openings = new HashMap<>();
    for (Location location : type.locationsOfLine(line)) {
      Method method = location.method();
      if (method.isBridge()) continue;
      byte opening = vm.canGetBytecodes() ? method.bytecodes()[(int) location.codeIndex()] : 0;
      openings.putIfAbsent(method, opening);
      boolean storesReference = opening == 0x3a || opening >= 0x4b && opening <= 0x4e;
      if (openings.get(method) == opening || storesReference)
        requests.add(manager.createBreakpointRequest(location));
    }
    return requests;
  }

  private void onMethod(Breakpoint point, MemberName member) {
    point.stopReason = "function breakpoint";
    if (!classFiles.declares(member, false))
      point.problem = "No class found so far has a method of that name.";
    point.binder =
        type -> {
          List<EventRequest> requests = new ArrayList<>();
          for (Method method : member.mayBeIn(type.name()) ? type.methods() : List.<Method>of()) {
            boolean hasCode = !method.isAbstract() && !method.isNative() && !method.isBridge();
            if (hasCode
                && member.matches(type.name(), method.name())
                && !type.name().contains("$$Lambda")) {
              requests.add(manager.createBreakpointRequest(method.location()));
            }
          }
          return requests;
        };
    follow(point, loadsOf(member));
  }

  private void onField(Breakpoint point, String dataId) {
    point.stopReason = "data breakpoint";
    Slot.OfField slot = watched.get(dataId);
    if (slot != null) {
      WatchpointRequest request = manager.createModificationWatchpointRequest(slot.field);
      if (!slot.field.isStatic()) request.addInstanceFilter(slot.object);
      point.own(request);
      return;
    }
    MemberName member = new MemberName(dataId);
    if (!classFiles.declares(member, true))
      point.problem = "No class found so far has a field of that name.";
    point.binder =
        type -> {
          List<EventRequest> requests = new ArrayList<>();
          for (Field field : member.mayBeIn(type.name()) ? type.fields() : List.<Field>of()) {
            if (member.matches(type.name(), field.name()))
              requests.add(manager.createModificationWatchpointRequest(field));
          }
          return requests;
        };
    follow(point, loadsOf(member));
  }

  private ClassPrepareRequest loadsOf(MemberName member) {
    ClassPrepareRequest loads = manager.createClassPrepareRequest();
    if (member.hasOwner()) loads.addClassFilter(member.classPattern());
    else for (String prefix : Types.JDK) loads.addClassExclusionFilter(prefix + "*");
    return loads;
  }

  private void follow(Breakpoint point, ClassPrepareRequest loads) {
    point.own(loads);
    for (ReferenceType type : vm.allClasses()) if (!(type instanceof ArrayType)) bind(point, type);
  }

  private void bind(Breakpoint point, ReferenceType type) {
    try {
      if (point.seen.contains(type)) return;
      for (EventRequest request : point.binder.bind(type)) {
        point.own(request);
        point.seen.add(type);
        point.problem = null;
      }
    } catch (AbsentInformationException
        | ClassNotPreparedException
        | ObjectCollectedException unusable) {
      // One that is not prepared yet comes again as an event.
    }
  }
}
