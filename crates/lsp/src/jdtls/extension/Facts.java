package idegate;

import idegate.Text.Position;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.compiler.IProblem;
import org.eclipse.jdt.core.dom.CompilationUnit;
import org.eclipse.jdt.core.search.IJavaSearchConstants;
import org.eclipse.jdt.core.search.SearchEngine;
import org.eclipse.jdt.core.search.SearchPattern;
import org.eclipse.jdt.core.search.TypeNameRequestor;
import org.eclipse.jdt.internal.core.JavaModelManager;

/** All that the compiler knows of one file, from one parse. */
record Facts(
    List<Entities.Entity> entities,
    List<Names.Name> names,
    List<Names.Region> regions,
    List<Problem> errors) {
  record Problem(Position position, String message, boolean isFarReaching) {}

  /** With one of these, a name may resolve to something that the missing type would have hidden. */
  private static final Set<Integer> FAR_REACHING =
      Set.of(IProblem.ImportNotFound, IProblem.IsClassPathCorrect, IProblem.HierarchyHasProblems);

  static Facts of(Source source, IProgressMonitor monitor) throws JavaModelException {
    boolean wasIndexing = JavaModelManager.getIndexManager().awaitingJobsCount() > 0;
    CompilationUnit tree = source.resolve(monitor);
    if (wasIndexing && !errorsOf(tree).isEmpty()) {
      // Only the index knows a class that is declared in a file of another name.
      waitForIndex(monitor);
      tree = source.resolve(monitor);
    }
    Text text = new Text(source.text());
    List<Problem> errors = new ArrayList<>();
    for (IProblem error : errorsOf(tree)) {
      boolean isFarReaching = FAR_REACHING.contains(error.getID());
      errors.add(new Problem(text.at(error.getSourceStart()), error.getMessage(), isFarReaching));
    }
    Names names = new Names(text, errorsOf(tree));
    tree.accept(names);
    return new Facts(names.entities.all, names.names, names.regions, errors);
  }

  /** javac doesn't mind a file whose folder is not its package's. */
  static List<IProblem> errorsOf(CompilationUnit tree) {
    return Arrays.stream(tree.getProblems())
        .filter(own -> own.isError() && own.getID() != IProblem.PackageIsNotExpectedPackage)
        .toList();
  }

  static void waitForIndex(IProgressMonitor monitor) throws JavaModelException {
    new SearchEngine()
        .searchAllTypeNames(
            null,
            SearchPattern.R_EXACT_MATCH,
            "-".toCharArray(),
            SearchPattern.R_EXACT_MATCH,
            IJavaSearchConstants.TYPE,
            SearchEngine.createJavaSearchScope(new IJavaElement[0]),
            new TypeNameRequestor() {},
            IJavaSearchConstants.WAIT_UNTIL_READY_TO_SEARCH,
            monitor);
  }
}
