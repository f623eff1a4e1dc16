package idegate;

import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.eclipse.core.runtime.IProgressMonitor;
import org.eclipse.jdt.core.IJavaElement;
import org.eclipse.jdt.core.IOrdinaryClassFile;
import org.eclipse.jdt.core.JavaCore;
import org.eclipse.jdt.ls.core.internal.JavaLanguageServerPlugin;

/** The text of a library's top-level class, from the jar or folder `sources` if that has it. */
record LibrarySource(String classFile, String sources, int mostBytes) {
  /** An original comes undecoded, with one character for each byte. */
  record Found(String text, boolean isDecompiled) {}

  Found read(IProgressMonitor monitor) {
    IOrdinaryClassFile compiled = (IOrdinaryClassFile) JavaCore.create(classFile);
    String name = compiled.getType().getFullyQualifiedName().replace('.', '/') + ".java";
    // The JDK keeps each module's sources in a folder of that name.
    String module = compiled.getAncestor(IJavaElement.PACKAGE_FRAGMENT_ROOT).getElementName();
    byte[] original = sources == null ? null : original(List.of(name, module + "/" + name));
    if (original != null && original.length <= mostBytes) {
      return new Found(new String(original, StandardCharsets.ISO_8859_1), false);
    }
    String text = JavaLanguageServerPlugin.getContentProviderManager().getSource(compiled, monitor);
    return text == null || text.isBlank() ? null : new Found(text, true);
  }

  private byte[] original(List<String> names) {
    Path holder = Path.of(sources);
    try (ZipFile jar = Files.isDirectory(holder) ? null : new ZipFile(sources)) {
      for (String name : names) {
        ZipEntry entry = jar == null ? null : jar.getEntry(name);
        if (entry != null || jar == null && Files.isRegularFile(holder.resolve(name))) {
          try (InputStream bytes =
              entry != null
                  ? jar.getInputStream(entry)
                  : Files.newInputStream(holder.resolve(name))) {
            return bytes.readNBytes(mostBytes + 1);
          }
        }
      }
    } catch (IOException failure) {
      System.err.println(sources + " can't be read: " + failure);
    }
    return null;
  }
}
