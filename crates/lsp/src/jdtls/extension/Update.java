package idegate;

import java.io.File;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.eclipse.core.resources.IContainer;
import org.eclipse.core.resources.IFile;
import org.eclipse.core.resources.IProject;
import org.eclipse.core.resources.IProjectDescription;
import org.eclipse.core.resources.IResource;
import org.eclipse.core.resources.IWorkspace;
import org.eclipse.core.resources.IWorkspaceRoot;
import org.eclipse.core.resources.ResourcesPlugin;
import org.eclipse.core.runtime.CoreException;
import org.eclipse.core.runtime.IPath;
import org.eclipse.jdt.core.IClasspathEntry;
import org.eclipse.jdt.core.IJavaProject;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.internal.core.JavaModelManager;
import org.eclipse.jdt.internal.core.search.indexing.IndexManager;
import org.eclipse.jdt.ls.core.internal.JobHelpers;

/**
 * Brings the workspace in line with the copies of the sources in `folder`. `projects` is null if
 * they are as before.
 */
record Update(String folder, List<Project> projects, List<String> changedFiles) {
  record Project(
      String name, int sourceFolders, List<String> projects, List<String> libraries, int release) {}

  private static final IWorkspaceRoot ROOT = ResourcesPlugin.getWorkspace().getRoot();

  boolean run() throws CoreException {
    // jdtls begins by deleting the projects that it didn't import.
    JobHelpers.waitForInitializeJobs();
    IndexManager indexer = JavaModelManager.getIndexManager();
    indexer.disable();
    try {
      JavaCore.run(monitor -> apply(), null);
      if (projects != null) {
        JavaCore.create(ROOT).refreshExternalArchives(null, null);
        // The JDK's index alone takes ten seconds, and nothing here searches libraries.
        projects.forEach(project -> project.libraries.forEach(indexer::discardJobs));
      }
    } finally {
      indexer.enable();
    }
    return true;
  }

  private void apply() throws CoreException {
    if (projects != null) {
      for (IProject old : ROOT.getProjects()) {
        if (projects.stream().noneMatch(project -> project.name.equals(old.getName()))) {
          old.delete(false, true, null);
        }
      }
      for (Project project : projects) {
        configure(project, JavaCore.create(open(project.name)));
      }
    }
    for (String path : changedFiles) {
      IFile file = ROOT.getFile(IPath.fromPortableString(path));
      boolean existed = file.exists();
      file.refreshLocal(IResource.DEPTH_ZERO, null);
      if (existed && file.exists()) {
        // Two versions may have the same time.
        file.touch(null);
      }
    }
    for (String path : changedFiles) {
      deleteIfEmpty(ROOT.getFile(IPath.fromPortableString(path)).getParent());
    }
  }

  /** To Eclipse an empty folder is still a package, which can be imported. */
  static void deleteIfEmpty(IContainer folder) throws CoreException {
    boolean isPackage = folder.getFullPath().segmentCount() > 2;
    if (isPackage && folder.exists() && folder.members().length == 0) {
      folder.delete(true, null);
      deleteIfEmpty(folder.getParent());
    }
  }

  private IProject open(String name) throws CoreException {
    IProject project = ROOT.getProject(name);
    if (!project.exists()) {
      IWorkspace workspace = ROOT.getWorkspace();
      IProjectDescription description = workspace.newProjectDescription(name);
      description.setLocation(IPath.fromFile(new File(folder, name)));
      description.setNatureIds(new String[] {JavaCore.NATURE_ID});
      project.create(description, null);
      project.open(null);
      project.setDefaultCharset("UTF-8", null);
    }
    project.refreshLocal(IResource.DEPTH_INFINITE, null);
    return project;
  }

  private static void configure(Project wanted, IJavaProject project) throws CoreException {
    List<IClasspathEntry> entries = new ArrayList<>();
    for (int index = 0; index < wanted.sourceFolders; index++) {
      entries.add(JavaCore.newSourceEntry(project.getPath().append("src" + index)));
    }
    for (String other : wanted.projects) {
      entries.add(JavaCore.newProjectEntry(ROOT.getProject(other).getFullPath()));
    }
    for (String library : wanted.libraries) {
      entries.add(JavaCore.newLibraryEntry(IPath.fromOSString(library), null, null));
    }
    project.setOptions(options(wanted.release));
    IPath output = project.getPath().append("bin");
    project.setRawClasspath(entries.toArray(IClasspathEntry[]::new), output, null);
  }

  static Map<String, String> options(int release) {
    String version = release <= 8 ? "1.8" : Integer.toString(release);
    if (!JavaCore.isSupportedJavaVersion(version)) {
      version = JavaCore.latestSupportedJavaVersion();
    }
    Map<String, String> options = new HashMap<>();
    JavaCore.setComplianceOptions(version, options);
    options.put(JavaCore.COMPILER_RELEASE, JavaCore.DISABLED);
    // javac allows both of these.
    options.put(JavaCore.COMPILER_PB_FORBIDDEN_REFERENCE, JavaCore.IGNORE);
    options.put(JavaCore.COMPILER_IGNORE_UNNAMED_MODULE_FOR_SPLIT_PACKAGE, JavaCore.ENABLED);
    // Past this many, the compiler would drop errors.
    options.put(JavaCore.COMPILER_PB_MAX_PER_UNIT, "10000");
    return options;
  }
}
