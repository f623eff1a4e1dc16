package idegate;

import com.sun.jdi.*;
import java.io.*;
import java.nio.charset.StandardCharsets;
import java.nio.file.*;
import java.util.*;
import java.util.regex.*;

/** Source files, of which a class knows only the name. */
final class Sources {
  private static final Pattern COMMENT =
      Pattern.compile("//[^\\r\\n]*|/\\*.*?\\*/", Pattern.DOTALL);
  private static final String NAME = "\\s+(?:static\\s+)?([^;(){}\"=]+);";

  private final List<String> folders;
  private final Map<String, Optional<Path>> found = new HashMap<>();

  Sources(List<String> folders) {
    this.folders = folders;
  }

  /** Such as `java/util/List.java`, or null. */
  static String relativePath(ReferenceType type) {
    try {
      return Types.packagePrefix(type.name()).replace('.', '/') + type.sourceName();
    } catch (AbsentInformationException absent) {
      return null;
    }
  }

  Optional<Path> fileOf(ReferenceType type) {
    String relative = relativePath(type);
    return relative == null ? Optional.empty() : found.computeIfAbsent(relative, this::search);
  }

  private Optional<Path> search(String relative) {
    for (String folder : folders) {
      if (Files.isRegularFile(Path.of(folder, relative)))
        return Optional.of(Path.of(folder, relative));
    }
    // javac lets a file lie outside its package's folder.
    for (String folder : folders) {
      Path file = Path.of(folder).resolve(Path.of(relative).getFileName());
      String declared = packagePrefix(file).replace('.', '/') + file.getFileName();
      if (Files.isRegularFile(file) && declared.equals(relative)) return Optional.of(file);
    }
    return Optional.empty();
  }

  /** With its last dot, or empty. */
  static String packagePrefix(Path file) {
    List<String> names = declared(file, "package");
    return names.isEmpty() ? "" : names.get(0) + ".";
  }

  List<String> imports(ReferenceType type) {
    return fileOf(type).map(file -> declared(file, "import")).orElse(List.of());
  }

  private static List<String> declared(Path file, String keyword) {
    List<String> names = new ArrayList<>();
    try {
      // Without its NULs and byte order mark, UTF-16 reads well enough for names.
      String text = new String(Files.readAllBytes(file), StandardCharsets.UTF_8).replace("\0", "");
      Matcher matcher =
          Pattern.compile("\\b" + keyword + NAME).matcher(COMMENT.matcher(text).replaceAll(" "));
      while (matcher.find()) names.add(matcher.group(1).replaceAll("\\s", ""));
    } catch (IOException unreadable) {
      // It declares nothing that we know of.
    }
    return names;
  }
}
