package idegate;

import java.util.Map;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.ITypeRoot;
import org.eclipse.jdt.core.ICompilationUnit;
import org.eclipse.jdt.core.IClassFile;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.JavaModelException;
import org.eclipse.jdt.core.WorkingCopyOwner;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.ASTParser;
import org.eclipse.jdt.core.dom.CompilationUnit;

/**
 * A text to parse: that of the workspace's file at `path`, whose first segment is its project, or
 * that of the library's class with the handle `classFile`.
 */
record Source(String text, String path, String classFile) {
  CompilationUnit resolve(IProgressMonitor monitor) throws JavaModelException {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    ICompilationUnit copy = null;
    if (classFile == null) {
      parser.setProject(project());
      parser.setUnitName(path);
      parser.setSource(text.toCharArray());
    } else {
      // Only so is a class of the JDK read as a part of its own module.
      ITypeRoot compiled = (IClassFile) JavaCore.create(classFile);
      if (compiled == null || !compiled.exists()) {
        throw new IllegalArgumentException("its library is no longer on the classpath");
      }
      copy = compiled.getWorkingCopy(new WorkingCopyOwner() {}, monitor);
      copy.getBuffer().setContents(text);
      parser.setSource(copy);
    }
    parser.setResolveBindings(true);
    parser.setStatementsRecovery(true);
    try {
      return (CompilationUnit) parser.createAST(monitor);
    } finally {
      if (copy != null) {
        copy.discardWorkingCopy();
      }
    }
  }

  CompilationUnit outline() {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    Map<String, String> options = Update.options(Integer.MAX_VALUE);
    parser.setCompilerOptions(options);
    parser.setSource(text.toCharArray());
    parser.setIgnoreMethodBodies(true);
    return (CompilationUnit) parser.createAST(null);
  }

  private IJavaProject project() {
    return JavaCore.create(ResourcesPlugin.getWorkspace().getRoot().getProject(path.split("/")[1]));
  }
}
