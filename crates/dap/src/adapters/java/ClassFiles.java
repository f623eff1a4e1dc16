package idegate;

import java.io.*;
import java.nio.file.*;
import java.util.*;
import java.util.function.Predicate;
import java.util.stream.Stream;
import java.util.zip.*;

/** The classes on the classpath, so that a breakpoint can be judged before its class is loaded. */
final class ClassFiles {
  private final List<Path> classpath;
  private final Map<Path, List<String>> listings = new HashMap<>();

  ClassFiles(List<Path> classpath) {
    this.classpath = classpath;
  }

  /** The lines of a source file that have code, or null if none of its classes is here. */
  TreeSet<Integer> lines(String packagePrefix, String sourceName) {
    for (Path entry : classpath) {
      List<ClassFile> classes =
          read(entry, name -> Types.packagePrefix(name).equals(packagePrefix));
      classes.removeIf(own -> !sourceName.equals(own.sourceName));
      if (classes.isEmpty()) continue;
      TreeSet<Integer> lines = new TreeSet<>();
      for (ClassFile own : classes) lines.addAll(own.lines);
      return lines;
    }
    return null;
  }

  /** Without an owner, only folders are searched: reading every library would take long. */
  boolean declares(MemberName member, boolean isField) {
    for (Path entry : classpath) {
      if (!member.hasOwner() && classpath.size() > 1 && !Files.isDirectory(entry)) continue;
      for (ClassFile own : read(entry, member::mayBeIn)) {
        for (String name : isField ? own.fields : own.methods)
          if (member.matches(own.name, name)) return true;
      }
    }
    return false;
  }

  boolean lacksLocals(String className) {
    for (Path entry : classpath)
      for (ClassFile own : read(entry, className::equals)) return !own.hasLocals;
    return false;
  }

  private List<ClassFile> read(Path entry, Predicate<String> isWanted) {
    List<ClassFile> classes = new ArrayList<>();
    try (ZipFile jar = Files.isRegularFile(entry) ? new ZipFile(entry.toFile()) : null) {
      if (!listings.containsKey(entry)) listings.put(entry, list(entry, jar));
      for (String path : listings.get(entry)) {
        if (!isWanted.test(path.substring(0, path.lastIndexOf('.')).replace('/', '.'))) continue;
        try (InputStream input =
            jar == null
                ? Files.newInputStream(entry.resolve(path))
                : jar.getInputStream(jar.getEntry(path))) {
          classes.add(new ClassFile(input.readAllBytes()));
        }
      }
    } catch (IOException | RuntimeException unreadable) {
      // Its breakpoints are judged when their classes are loaded.
    }
    return classes;
  }

  private static List<String> list(Path entry, ZipFile jar) throws IOException {
    List<String> paths = new ArrayList<>();
    try (Stream<String> all =
        jar != null
            ? jar.stream().map(ZipEntry::getName)
            : Files.walk(entry)
                .map(file -> entry.relativize(file).toString().replace(File.separatorChar, '/'))) {
      all.filter(path -> path.endsWith(".class")).forEach(paths::add);
    }
    return paths;
  }
}
