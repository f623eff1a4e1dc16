package idegate;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.*;
import java.util.concurrent.Executor;

/**
 * Running and stopping. An event suspends only its own thread, and the others follow once it is
 * known to be a stop. So the stopped thread is suspended exactly once, as calling a method needs.
 */
final class Execution {
  /** `putfield` and `putstatic` both take three bytes. */
  private static final int WRITE_LENGTH = 3;

  private final Debuggee debuggee;
  private final VirtualMachine vm;
  private final EventRequestManager manager;
  private final Client client;
  private final Executor worker;
  private final Breakpoints breakpoints;
  private final Threads threads;
  private final Calls calls;
  private final Stepper stepper;

  /** What other threads ran into just as the program stopped. */
  private final List<EventSet> deferred = new ArrayList<>();

  private boolean isStopped;

  Execution(
      Debuggee debuggee,
      Client client,
      Executor worker,
      Breakpoints breakpoints,
      Threads threads,
      Calls calls) {
    this.debuggee = debuggee;
    this.client = client;
    this.worker = worker;
    this.breakpoints = breakpoints;
    this.threads = threads;
    this.calls = calls;
    vm = debuggee.vm;
    manager = vm.eventRequestManager();
    stepper = new Stepper(vm);
  }

  /** A JVM that waits for its debugger runs once its first event has been taken. */
  void begin() {
    ExceptionRequest uncaught = manager.createExceptionRequest(null, false, true);
    uncaught.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    uncaught.enable();
    new Thread(this::listen, "events").start();
  }

  void move(String command, long threadId) throws Exception {
    if (!isStopped) throw new Refusal("The program is running.");
    stepper.returned = null;
    if (!command.equals("continue")) stepper.begin(command, threads.byId(threadId));
    isStopped = false;
    threads.forgetFrames();
    calls.release();
    vm.resume();
    for (EventSet events : deferred) worker.execute(() -> handle(events));
    deferred.clear();
  }

  void pause() throws Exception {
    if (isStopped) return;
    vm.suspend();
    announce(threads.mostTelling(), "pause", null, List.of());
  }

  /** What the method that was just stepped out of gave to this frame, or null. */
  Slot returned(Frame frame) {
    return frame.depth == 0 && frame.thread.equals(threads.stopped) ? stepper.returned : null;
  }

  /**
   * Never waits for the worker, which may be waiting for a call that one of these events holds up.
   */
  private void listen() {
    try {
      while (true) {
        EventSet events = vm.eventQueue().remove();
        Event first = events.eventIterator().nextEvent();
        if (first instanceof LocatableEvent && !calls.runsOn(((LocatableEvent) first).thread())) {
          worker.execute(() -> handle(events));
          continue;
        }
        try {
          for (Event event : events)
            if (event instanceof ClassPrepareEvent) breakpoints.prepared((ClassPrepareEvent) event);
        } catch (InternalException fault) {
          fault.printStackTrace();
        }
        events.resume();
      }
    } catch (VMDisconnectedException | InterruptedException ended) {
      if (debuggee.process != null)
        client.event("exited", "exitCode", debuggee.process.onExit().join().exitValue());
      client.event("terminated");
    }
  }

  private void handle(EventSet events) {
    if (isStopped) {
      deferred.add(events);
      return;
    }
    try {
      ThreadReference thread = ((LocatableEvent) events.eventIterator().nextEvent()).thread();
      Verdict verdict = new Verdict();
      for (Event event : events) {
        try {
          judge(event, threads.top(thread), verdict);
        } catch (Exception fault) {
          if (fault instanceof VMDisconnectedException) return;
          verdict.stop("error", Refusal.reason(fault));
        }
      }
      if (verdict.reason == null) calls.release();
      else vm.suspend();
      events.resume();
      if (verdict.reason != null)
        announce(thread, verdict.reason, verdict.description, verdict.hits);
    } catch (VMDisconnectedException ended) {
      // `listen` reports it.
    }
  }

  /** What the events at one place add up to. */
  private static final class Verdict {
    String reason;
    String description;
    final List<Integer> hits = new ArrayList<>();

    void stop(String why, String detail) {
      if (reason == null || reason.equals("step")) reason = why;
      if (detail != null) description = detail;
    }
  }

  private void judge(Event event, Frame frame, Verdict verdict) throws Exception {
    Breakpoint point =
        event.request() == null ? null : (Breakpoint) event.request().getProperty(Breakpoint.class);
    if (event instanceof ExceptionEvent) {
      String description = Exceptions.uncaught((ExceptionEvent) event, frame);
      if (description != null) verdict.stop("exception", description);
    } else if (point == null) {
      if (stepper.arrives(event)) verdict.stop("step", null);
    } else if (event instanceof ModificationWatchpointEvent) {
      awaitWrite((ModificationWatchpointEvent) event, point, frame);
    } else {
      String change = (String) event.request().getProperty(Field.class);
      if (change != null) manager.deleteEventRequest(event.request());
      try {
        if (point.isDeleted || !point.stops(frame, debuggee)) return;
      } catch (Refusal refusal) {
        change = "The condition could not be evaluated: " + refusal.getMessage();
      }
      verdict.hits.add(point.id);
      verdict.stop(point.stopReason, change);
    }
  }

  /** The JVM tells of a write before it happens, so the hit is put off to the next instruction. */
  private void awaitWrite(ModificationWatchpointEvent event, Breakpoint point, Frame frame)
      throws Exception {
    Value before = event.valueCurrent();
    Value after = event.valueToBe();
    Location writer = event.location();
    Location next = writer.method().locationOfCodeIndex(writer.codeIndex() + WRITE_LENGTH);
    if (Objects.equals(before, after) || writer.method().isNative() || next == null) return;
    Display display = new Display(frame);
    String place = Types.methodName(writer.method()) + ", line " + writer.lineNumber();
    BreakpointRequest request = manager.createBreakpointRequest(next);
    request.addThreadFilter(event.thread());
    request.putProperty(
        Field.class,
        "Changed from " + display.brief(before) + " to " + display.brief(after) + " in " + place);
    request.putProperty(Breakpoint.class, point);
    request.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    request.enable();
  }

  private void announce(
      ThreadReference thread, String reason, String description, List<Integer> hits) {
    isStopped = true;
    stepper.cancel();
    threads.stopped = thread;
    client.event(
        "stopped",
        "reason",
        reason,
        "description",
        description,
        "threadId",
        thread.uniqueID(),
        "hitBreakpointIds",
        hits,
        "allThreadsStopped",
        true);
  }
}
