package idegate;

import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.eclipse.jdt.core.dom.ASTNode;
import org.eclipse.jdt.core.dom.SimpleName;

/** Turns the compiler's offsets into idegate's positions. */
final class Text {
  /** Both count from 1, and columns count code points. */
  record Position(int line, int column) {}

  private final String text;
  private final int[] lineStarts;

  Text(String text) {
    this.text = text;
    lineStarts = IntStream.rangeClosed(0, text.length()).filter(this::startsLine).toArray();
  }

  private boolean startsLine(int offset) {
    char before = offset == 0 ? '\n' : text.charAt(offset - 1);
    return before == '\n' || before == '\r' && !text.startsWith("\n", offset);
  }

  Position at(int offset) {
    int within = Math.clamp(offset, 0, text.length());
    int found = Arrays.binarySearch(lineStarts, within);
    int line = found >= 0 ? found : -found - 2;
    return new Position(line + 1, text.codePointCount(lineStarts[line], within) + 1);
  }

  /** False for what Lombok or the parser's recovery has put into the tree. */
  boolean spells(SimpleName name) {
    String word = name.getIdentifier();
    int start = name.getStartPosition();
    boolean isWritten = name.getLength() == word.length() && text.startsWith(word, start);
    return isWritten && !isGenerated(name);
  }

  /** Lombok's agent adds this field to every node. */
  static boolean isGenerated(ASTNode node) {
    try {
      return Generated.FIELD != null && Generated.FIELD.getBoolean(node);
    } catch (IllegalAccessException failure) {
      throw new IllegalStateException(failure);
    }
  }

  int find(String word, int from) {
    return text.indexOf(word, from);
  }

  private static final class Generated {
    static final Field FIELD =
        Arrays.stream(ASTNode.class.getFields())
            .filter(field -> field.getName().equals("$isGenerated"))
            .findAny()
            .orElse(null);
  }
}
