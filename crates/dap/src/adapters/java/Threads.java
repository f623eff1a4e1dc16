package idegate;

import com.sun.jdi.*;
import java.nio.file.Path;
import java.util.*;

/** Threads, what each waits for, and their stacks. */
final class Threads {
  private final VirtualMachine vm;
  private final Sources sources;
  private final Calls calls;

  /** A frame's id is its place here, from 1. */
  private final List<Frame> frames = new ArrayList<>();

  /** Null while the program runs. */
  ThreadReference stopped;

  Threads(VirtualMachine vm, Sources sources, Calls calls) {
    this.vm = vm;
    this.sources = sources;
    this.calls = calls;
  }

  Frame top(ThreadReference thread) {
    return new Frame(thread, 0, sources, calls);
  }

  Frame frame(long id) {
    if (id < 1 || id > frames.size()) throw new Refusal("The program has left that frame.");
    return frames.get((int) id - 1);
  }

  void forgetFrames() {
    frames.clear();
    stopped = null;
  }

  /** The JVM lists no virtual threads, but one may be the one that stopped. */
  private List<ThreadReference> all() {
    List<ThreadReference> all = new ArrayList<>(vm.allThreads());
    if (stopped != null && !all.contains(stopped)) all.add(stopped);
    return all;
  }

  ThreadReference byId(long id) {
    if (stopped != null && stopped.uniqueID() == id) return stopped;
    for (ThreadReference thread : all()) if (thread.uniqueID() == id) return thread;
    throw new Refusal("There is no thread " + id + ".");
  }

  /** Leaves out the JVM's own threads. */
  Json list() {
    List<Json> threads = new ArrayList<>();
    for (ThreadReference thread : all()) {
      try {
        ThreadGroupReference group = thread.threadGroup();
        boolean isJvms =
            group == null || group.parent() == null || group.name().equals("InnocuousThreadGroup");
        if (stopped != null
            && !thread.equals(stopped)
            && (isJvms || thread.frameCount() == 0)
            && !runsUsersCode(thread)) continue;
        threads.add(
            Json.of(
                "id",
                thread.uniqueID(),
                "name",
                thread.name() + (stopped == null ? "" : waiting(thread))));
      } catch (IncompatibleThreadStateException
          | ObjectCollectedException
          | IllegalThreadStateException ended) {
        // It has no stack to show.
      }
    }
    return Json.of("threads", threads);
  }

  /** Where a pause is reported: in the user's code, and rather blocked or busy than idle. */
  ThreadReference mostTelling() {
    ThreadReference best = null;
    int bestRank = -1;
    for (ThreadReference thread : all()) {
      int rank = 0;
      try {
        boolean isBusy = thread.status() == ThreadReference.THREAD_STATUS_RUNNING;
        if (runsUsersCode(thread)) rank = !waiting(thread).isEmpty() ? 4 : isBusy ? 3 : 2;
        else if (thread.name().equals("main")) rank = 1;
      } catch (IncompatibleThreadStateException
          | ObjectCollectedException
          | IllegalThreadStateException ended) {
        continue;
      }
      if (rank > bestRank) {
        best = thread;
        bestRank = rank;
      }
    }
    return best;
  }

  private static boolean runsUsersCode(ThreadReference thread)
      throws IncompatibleThreadStateException {
    for (StackFrame frame : thread.frames())
      if (!Types.isJdk(frame.location().declaringType().name())) return true;
    return false;
  }

  /** The lock that it waits for and who holds that, which makes a deadlock plain. */
  private String waiting(ThreadReference thread) throws IncompatibleThreadStateException {
    ObjectReference lock = (ObjectReference) Contents.field(thread, "parkBlocker");
    Value holder = lock == null ? null : Contents.field(lock, "exclusiveOwnerThread");
    if (thread.status() == ThreadReference.THREAD_STATUS_MONITOR
        && vm.canGetCurrentContendedMonitor()
        && vm.canGetMonitorInfo()) {
      lock = thread.currentContendedMonitor();
      holder = lock == null ? null : lock.owningThread();
    }
    if (holder == null) return "";
    return " (blocked on "
        + Display.identity(lock)
        + ", held by "
        + ((ThreadReference) holder).name()
        + ")";
  }

  Json stack(Json arguments) throws IncompatibleThreadStateException {
    ThreadReference thread = byId(arguments.number("threadId"));
    int height = thread.frameCount();
    int depth = (int) Math.min(arguments.number("startFrame"), height);
    long levels = arguments.number("levels");
    List<Json> described = new ArrayList<>();
    for (StackFrame frame :
        thread.frames(depth, (int) Math.min(levels == 0 ? height : levels, height - depth))) {
      Location location = frame.location();
      Method method = location.method();
      ReferenceType type = location.declaringType();
      String path = sources.fileOf(type).map(Path::toString).orElse(Sources.relativePath(type));
      frames.add(new Frame(thread, depth++, sources, calls));
      described.add(
          Json.of("id", frames.size(), "name", Types.methodName(method), "column", 0)
              .with("line", Math.max(location.lineNumber(), 0))
              .with("source", path == null ? null : Json.of("path", path))
              .with(
                  "returnType",
                  method.isConstructor() ? null : Types.simpleName(method.returnTypeName())));
    }
    return Json.of("stackFrames", described, "totalFrames", height);
  }
}
