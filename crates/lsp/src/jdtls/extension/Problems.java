package idegate;

import idegate.Text.Position;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.eclipse.core.resources.IContainer;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IFolder;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.WorkingCopyOwner;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.internal.core.JavaModelManager;

/**
 * What is wrong with `source`. The texts in `overlay` stand in for their files, as working copies
 * that no other command can see.
 */
record Problems(Source source, List<Source> overlay) {
  record Problem(Position position, boolean isError, String code, String message) {}

  private static final Map<Integer, String> CODES = codes();

  /** Held for writing while a package exists only for one overlay. */
  private static final ReadWriteLock PACKAGES = new ReentrantReadWriteLock();

  /** A working copy is seen only in a package that has a folder, and a deleted file's may be gone. */
  List<Problem> find(IProgressMonitor monitor) throws CoreException {
    List<IContainer> folders = overlay.stream().map(other -> fileOf(other).getParent()).toList();
    Lock lock = PACKAGES.readLock();
    lock.lock();
    List<IContainer> missing = folders.stream().filter(folder -> !folder.exists()).toList();
    if (!missing.isEmpty()) {
      lock.unlock();
      lock = PACKAGES.writeLock();
      lock.lock();
    }
    try {
      for (IContainer folder : missing) {
        create(folder);
      }
      return findAmongCopies(monitor);
    } finally {
      try {
        for (IContainer folder : missing) {
          Update.deleteIfEmpty(folder);
        }
      } finally {
        lock.unlock();
      }
    }
  }

  private static IFile fileOf(Source source) {
    return ResourcesPlugin.getWorkspace().getRoot().getFile(IPath.fromPortableString(source.path()));
  }

  private static void create(IContainer container) throws CoreException {
    if (container instanceof IFolder folder && !folder.exists()) {
      create(folder.getParent());
      folder.create(true, true, null);
    }
  }

  private List<Problem> findAmongCopies(IProgressMonitor monitor) throws JavaModelException {
    WorkingCopyOwner owner = new WorkingCopyOwner() {};
    List<ICompilationUnit> copies = new ArrayList<>();
    try {
      for (Source other : overlay) {
        IFile file = fileOf(other);
        ICompilationUnit copy = JavaCore.createCompilationUnitFrom(file).getWorkingCopy(owner, null);
        copies.add(copy);
        copy.getBuffer().setContents(other.text());
        copy.makeConsistent(null);
      }
      boolean wasIndexing = JavaModelManager.getIndexManager().awaitingJobsCount() > 0;
      CompilationUnit tree = source.resolve(owner, monitor);
      if (wasIndexing && !Facts.errorsOf(tree).isEmpty()) {
        // Only the index knows a class that is declared in a file of another name.
        Facts.waitForIndex(monitor);
        tree = source.resolve(owner, monitor);
      }
      return problemsOf(tree);
    } finally {
      for (ICompilationUnit copy : copies) {
        copy.discardWorkingCopy();
      }
    }
  }

  private List<Problem> problemsOf(CompilationUnit tree) {
    Text text = new Text(source.text());
    List<IProblem> errors = Facts.errorsOf(tree);
    List<Problem> problems = new ArrayList<>();
    for (IProblem own : tree.getProblems()) {
      if (own.isError() ? errors.contains(own) : own.isWarning() && own.getID() != IProblem.Task) {
        Position position = text.at(own.getSourceStart());
        problems.add(new Problem(position, own.isError(), CODES.get(own.getID()), own.getMessage()));
      }
    }
    return problems;
  }

  /** The compiler's own names for its problems, such as `UndefinedMethod`. */
  private static Map<Integer, String> codes() {
    Map<Integer, String> codes = new HashMap<>();
    for (Field field : IProblem.class.getFields()) {
      try {
        if (field.get(null) instanceof Integer id) {
          codes.putIfAbsent(id, field.getName());
        }
      } catch (IllegalAccessException failure) {
        throw new IllegalStateException(failure);
      }
    }
    return codes;
  }
}
