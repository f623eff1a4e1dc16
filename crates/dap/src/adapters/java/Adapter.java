package idegate;

import java.io.IOException;
import java.util.Set;
import java.util.concurrent.*;

/**
 * A debug adapter over the JDK's own debug interface. One worker takes requests and the program's
 * events in turn. Only `cancel` and `disconnect` overtake it, so that both work while it is busy.
 */
public final class Adapter {
  private static final String[] CAPABILITIES = {
    "supportsCancelRequest", "supportsConditionalBreakpoints", "supportsConfigurationDoneRequest",
    "supportsDataBreakpoints", "supportsFunctionBreakpoints", "supportsHitConditionalBreakpoints",
    "supportsLogPoints", "supportsLogPointsAnywhere",
  };

  private final Client client = new Client();
  private final Executor worker = Executors.newSingleThreadExecutor();
  private final Set<Long> cancelled = ConcurrentHashMap.newKeySet();
  private volatile long current;
  private volatile Debuggee debuggee;
  private Breakpoints breakpoints;
  private Execution execution;
  private Threads threads;
  private Variables variables;

  public static void main(String[] arguments) throws IOException {
    try {
      new Adapter().serve();
    } catch (RuntimeException fault) {
      fault.printStackTrace();
    }
    Runtime.getRuntime().halt(0);
  }

  private void serve() throws IOException {
    Json last;
    while ((last = client.read()) != null && !"disconnect".equals(last.text("command"))) {
      Json request = last;
      if ("cancel".equals(request.text("command"))) {
        cancelled.add(request.object("arguments").number("requestId"));
        client.answer(request, Json.of());
      } else {
        worker.execute(() -> respond(request));
      }
    }
    if (debuggee != null) debuggee.leave();
    if (last != null) client.answer(last, Json.of());
  }

  private void respond(Json request) {
    current = request.number("seq");
    try {
      if (cancelled.contains(current)) throw new Refusal("cancelled");
      client.answer(request, handle(request.text("command"), request.object("arguments")));
    } catch (Exception fault) {
      client.refuse(request, Refusal.reason(fault));
    } catch (StackOverflowError fault) {
      client.refuse(request, "The expression is nested too deeply.");
    }
    cancelled.remove(current);
    current = 0;
  }

  private Json handle(String command, Json arguments) throws Exception {
    switch (command) {
      case "initialize":
        Json capabilities = Json.of();
        for (String name : CAPABILITIES) capabilities.with(name, true);
        return capabilities;
      case "launch":
        return open(Debuggee.launch(arguments), arguments);
      case "attach":
        return open(Debuggee.attach(arguments), arguments);
      default:
        if (debuggee == null) throw new Refusal("No program has been started.");
    }
    switch (command) {
      case "setBreakpoints":
      case "setFunctionBreakpoints":
      case "setDataBreakpoints":
        return breakpoints.set(command, arguments);
      case "dataBreakpointInfo":
        long frame = arguments.number("frameId");
        return breakpoints.watchable(
            arguments.text("name"), frame == 0 ? null : threads.frame(frame));
      case "configurationDone":
        execution.begin();
        return Json.of();
      case "continue":
      case "next":
      case "stepIn":
      case "stepOut":
        execution.move(command, arguments.number("threadId"));
        variables.forget();
        return Json.of();
      case "pause":
        execution.pause();
        return Json.of();
      case "threads":
        return threads.list();
      case "stackTrace":
        return threads.stack(arguments);
      case "scopes":
        Frame scope = threads.frame(arguments.number("frameId"));
        return variables.scopes(scope, execution.returned(scope));
      case "variables":
        return variables.children(arguments);
      case "evaluate":
        return variables.evaluate(
            threads.frame(arguments.number("frameId")), arguments.text("expression"));
      default:
        throw new Refusal("The Java debugger has no `" + command + "`.");
    }
  }

  private Json open(Debuggee opened, Json arguments) {
    debuggee = opened;
    Sources sources = new Sources(arguments.list("sourceFolders", String.class));
    ClassFiles classFiles = new ClassFiles(opened.classpath());
    Calls calls = new Calls(opened.vm, () -> cancelled.contains(current));
    threads = new Threads(opened.vm, sources, calls);
    variables = new Variables();
    breakpoints = new Breakpoints(opened.vm, client, classFiles);
    execution = new Execution(opened, client, worker, breakpoints, threads, calls);
    String mainClass = arguments.text("mainClass");
    if (mainClass != null && classFiles.lacksLocals(mainClass)) {
      String warning =
          mainClass
              + " was compiled without -g, so its debug information names no local variables.";
      client.event("output", "category", "important", "output", warning);
    }
    client.event("process", "name", opened.name);
    client.event("initialized");
    return Json.of();
  }
}
