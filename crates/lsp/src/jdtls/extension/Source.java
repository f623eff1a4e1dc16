package idegate;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IClassFile;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.IOrdinaryClassFile;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.core.WorkingCopyOwner;
import org.eclipse.jdt.core.dom.AST;
import org.eclipse.jdt.core.dom.ASTParser;
import org.eclipse.jdt.core.dom.CompilationUnit;

/**
 * A text to parse: that of the workspace's file at `path`, whose first segment is its project, or
 * that of the library's class with the handle `classFile`.
 */
record Source(String text, String path, String classFile) {
  CompilationUnit resolve(IProgressMonitor monitor) {
    return resolve(null, monitor);
  }

  /** The working copies of `owner`, unless it is null, stand in for their files. */
  CompilationUnit resolve(WorkingCopyOwner owner, IProgressMonitor monitor) {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setWorkingCopyOwner(owner);
    if (classFile == null) {
      parser.setProject(project());
      parser.setUnitName(path);
      parser.setSource(text.toCharArray());
    } else {
      parser.setSource(classWithText());
    }
    parser.setResolveBindings(true);
    parser.setStatementsRecovery(true);
    return (CompilationUnit) parser.createAST(monitor);
  }

  /** Only as a class file's source is a text read as a part of the JDK's own modules. */
  private IClassFile classWithText() {
    if (!(JavaCore.create(classFile) instanceof IClassFile compiled && compiled.exists())) {
      throw new IllegalArgumentException("its library is no longer on the classpath");
    }
    InvocationHandler handler =
        (proxy, method, arguments) ->
            method.getName().equals("getSource") ? text : method.invoke(compiled, arguments);
    Class<?>[] interfaces = {IOrdinaryClassFile.class};
    return (IClassFile) Proxy.newProxyInstance(getClass().getClassLoader(), interfaces, handler);
  }

  CompilationUnit outline() {
    ASTParser parser = ASTParser.newParser(AST.getJLSLatest());
    parser.setCompilerOptions(Update.options(Integer.MAX_VALUE));
    parser.setSource(text.toCharArray());
    parser.setIgnoreMethodBodies(true);
    return (CompilationUnit) parser.createAST(null);
  }

  private IJavaProject project() {
    return JavaCore.create(ResourcesPlugin.getWorkspace().getRoot().getProject(path.split("/")[1]));
  }
}
