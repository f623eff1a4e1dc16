package idegate;

import com.google.gson.Gson;
import java.util.List;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.ls.core.internal.IDelegateCommandHandler;

/** Each command takes one argument, a string of JSON, and has done all its work when it returns. */
public final class Commands implements IDelegateCommandHandler {
  @Override
  public Object executeCommand(String command, List<Object> arguments, IProgressMonitor monitor)
      throws Exception {
    Gson gson = new Gson();
    String json = (String) arguments.get(0);
    try {
      return switch (command) {
        case "idegate.update" -> gson.fromJson(json, Update.class).run();
        case "idegate.facts" -> Facts.of(gson.fromJson(json, Source.class), monitor);
        case "idegate.problems" -> gson.fromJson(json, Problems.class).find(monitor);
        case "idegate.declarations" -> Declarations.of(gson.fromJson(json, Source.class));
        case "idegate.librarySource" -> gson.fromJson(json, LibrarySource.class).read(monitor);
        default -> throw new IllegalArgumentException(command);
      };
    } catch (RuntimeException | LinkageError | StackOverflowError failure) {
      // jdtls passes on only the message, and many of these have none.
      failure.printStackTrace();
      throw new IllegalStateException(failure.toString(), failure);
    }
  }
}
