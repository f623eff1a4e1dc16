package idegate;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;

/** One step at a time, which never ends in the JDK or in code that the compiler made up. */
final class Stepper {
  /**
   * Each return in the class that is being left costs a round trip, so a busy one goes without its
   * result.
   */
  private static final int MOST_RETURNS = 500;

  private final VirtualMachine vm;
  private final EventRequestManager manager;
  private StepRequest step;
  private MethodExitRequest exit;
  private int height;
  private int returns;
  Slot returned;

  Stepper(VirtualMachine vm) {
    this.vm = vm;
    manager = vm.eventRequestManager();
  }

  void begin(String command, ThreadReference thread) throws IncompatibleThreadStateException {
    height = thread.frameCount();
    if (height == 0) throw new Refusal("This thread has no frames to step in.");
    boolean isOut = command.equals("stepOut");
    request(
        thread,
        isOut
            ? StepRequest.STEP_OUT
            : command.equals("next") ? StepRequest.STEP_OVER : StepRequest.STEP_INTO);
    if (!isOut || !vm.canGetMethodReturnValues()) return;
    returns = 0;
    exit = manager.createMethodExitRequest();
    exit.addThreadFilter(thread);
    exit.addClassFilter(thread.frame(0).location().declaringType());
    exit.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    exit.enable();
  }

  private void request(ThreadReference thread, int depth) {
    if (step != null) manager.deleteEventRequest(step);
    step = manager.createStepRequest(thread, StepRequest.STEP_LINE, depth);
    for (String prefix : Types.JDK) step.addClassExclusionFilter(prefix + "*");
    step.setSuspendPolicy(EventRequest.SUSPEND_EVENT_THREAD);
    step.enable();
  }

  /** Whether the step ends with this event. */
  boolean arrives(Event event) throws IncompatibleThreadStateException {
    if (exit != null && event.request() == exit) noteReturn((MethodExitEvent) event);
    if (step == null || event.request() != step) return false;
    Location location = ((StepEvent) event).location();
    Method method = location.method();
    boolean isMadeUp =
        method.isBridge() || method.isSynthetic() && !method.name().startsWith("lambda$");
    if (!isMadeUp && !location.declaringType().name().contains("$$Lambda")) return true;
    request(step.thread(), StepRequest.STEP_INTO);
    return false;
  }

  private void noteReturn(MethodExitEvent event) throws IncompatibleThreadStateException {
    boolean isOwn = event.thread().frameCount() == height;
    if (isOwn && !(event.returnValue() instanceof VoidValue)) {
      returned = new Slot("(return)", event.method().returnTypeName(), null, event.returnValue());
    }
    if (isOwn || ++returns > MOST_RETURNS) exit.disable();
  }

  void cancel() {
    if (step != null) manager.deleteEventRequest(step);
    if (exit != null) manager.deleteEventRequest(exit);
    step = null;
    exit = null;
  }
}
