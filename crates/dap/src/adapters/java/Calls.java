package idegate;

import com.sun.jdi.*;
import com.sun.jdi.request.BreakpointRequest;
import java.util.*;
import java.util.concurrent.*;
import java.util.function.BooleanSupplier;

/**
 * Running the program's methods on a stopped thread, in such a way that none can hold the session
 * up.
 */
final class Calls {
  static final int ALONE = ObjectReference.INVOKE_SINGLE_THREADED;
  private static final long LIMIT_MILLIS = 10_000;
  private static final long POLL_MILLIS = 50;

  /** A lock that stays taken for this long belongs to a thread that is stopped. */
  private static final long BLOCKED_MILLIS = 500;

  private final VirtualMachine vm;
  private final BooleanSupplier isCancelled;
  private final ExecutorService callers = Executors.newCachedThreadPool();
  private final Set<ThreadReference> busy = ConcurrentHashMap.newKeySet();
  private final List<ObjectReference> kept = new ArrayList<>();

  /** Thrown into a call to end it. It is made beforehand, since making it takes a call too. */
  private ObjectReference ender;

  Calls(VirtualMachine vm, BooleanSupplier isCancelled) {
    this.vm = vm;
    this.isCancelled = isCancelled;
  }

  boolean runsOn(ThreadReference thread) {
    return busy.contains(thread);
  }

  /** Keeps what only we refer to from the garbage collector, until the program moves. */
  <T extends Value> T keep(T value) {
    if (value instanceof ObjectReference) {
      ((ObjectReference) value).disableCollection();
      kept.add((ObjectReference) value);
    }
    return value;
  }

  void release() {
    for (ObjectReference object : kept) object.enableCollection();
    kept.clear();
  }

  Value run(ThreadReference thread, Callable<Value> call) throws Exception {
    if (busy.contains(thread))
      throw new Refusal("An earlier call on this thread has not returned yet.");
    try {
      if (thread.suspendCount() != 1) throw new IncompatibleThreadStateException();
      if (ender == null) {
        ClassType error = (ClassType) vm.classesByName("java.lang.Error").get(0);
        Method constructor = error.concreteMethodByName("<init>", "()V");
        ender =
            (ObjectReference)
                await(thread, () -> error.newInstance(thread, constructor, List.of(), ALONE));
        ender.disableCollection();
      }
      return keep(await(thread, call));
    } catch (IncompatibleThreadStateException paused) {
      throw new Refusal(
          "The JVM runs methods only on a thread that stopped at a breakpoint or after a step."
              + " Fields can be read.");
    } catch (InvocationException thrown) {
      throw new Refusal("It threw " + Exceptions.plainly(thrown.exception()));
    }
  }

  private Value await(ThreadReference thread, Callable<Value> call) throws Exception {
    CompletableFuture<Value> result = new CompletableFuture<>();
    busy.add(thread);
    callers.execute(
        () -> {
          Value value = null;
          Exception fault = null;
          try {
            value = call.call();
          } catch (Exception thrown) {
            fault = thrown;
          }
          busy.remove(thread);
          boolean isAwaited =
              fault == null ? result.complete(value) : result.completeExceptionally(fault);
          // The end of a call suspends its thread, which is wrong for one that was given up on.
          if (!isAwaited && !(fault instanceof VMDisconnectedException)) thread.resume();
        });
    long blocked = 0;
    for (long waited = 0; !ends(result, POLL_MILLIS); waited += POLL_MILLIS) {
      blocked =
          thread.status() == ThreadReference.THREAD_STATUS_MONITOR ? blocked + POLL_MILLIS : 0;
      if (blocked >= BLOCKED_MILLIS)
        abandon(thread, result, "The call needs a lock that another thread holds.");
      else if (waited >= LIMIT_MILLIS || isCancelled.getAsBoolean()) unwind(thread, result);
    }
    try {
      return result.get();
    } catch (ExecutionException fault) {
      throw (Exception) fault.getCause();
    }
  }

  private void unwind(ThreadReference thread, CompletableFuture<Value> result) throws Exception {
    try {
      if (ender != null) thread.stop(ender);
    } catch (UnsupportedOperationException
        | IllegalThreadStateException
        | InternalException virtualThread) {
      thread.interrupt();
    }
    if (!ends(result, 2 * BLOCKED_MILLIS))
      abandon(thread, result, "The call did not return, and can't be ended.");
    clearInterrupt(thread);
    throw new Refusal(
        "The call did not return in time, and was ended. Other threads stay stopped during a"
            + " call.");
  }

  /**
   * Ending a call also interrupts its thread, which the program must not see. The debug agent holds
   * that interrupt back until it has handled an event, so the call that clears it is given one.
   */
  private void clearInterrupt(ThreadReference thread) throws Exception {
    ClassType threads = (ClassType) vm.classesByName("java.lang.Thread").get(0);
    Method clear = threads.concreteMethodByName("interrupted", "()Z");
    BreakpointRequest event = vm.eventRequestManager().createBreakpointRequest(clear.location());
    event.addThreadFilter(thread);
    event.setSuspendPolicy(BreakpointRequest.SUSPEND_NONE);
    event.enable();
    try {
      await(thread, () -> threads.invokeMethod(thread, clear, List.of(), ALONE));
    } finally {
      vm.eventRequestManager().deleteEventRequest(event);
    }
  }

  private static void abandon(ThreadReference thread, CompletableFuture<Value> result, String why) {
    if (!result.cancel(false)) return;
    thread.suspend();
    throw new Refusal(
        why + " It stays on top of this thread's stack, and goes on when the program does.");
  }

  private static boolean ends(Future<Value> result, long millis) throws InterruptedException {
    try {
      result.get(millis, TimeUnit.MILLISECONDS);
    } catch (ExecutionException | TimeoutException eitherWay) {
      // The caller looks at the result.
    }
    return result.isDone();
  }
}
