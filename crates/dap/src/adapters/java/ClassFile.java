package idegate;

import java.io.*;
import java.util.*;

/** What breakpoints need to know of a class that the JVM may not have loaded yet. */
final class ClassFile {
  final String name;
  final Set<String> fields = new HashSet<>();
  final Set<String> methods = new HashSet<>();
  final Set<Integer> lines = new HashSet<>();
  String sourceName;
  boolean hasLocals;

  private final DataInputStream input;
  private final Object[] constants;

  ClassFile(byte[] bytes) throws IOException {
    input = new DataInputStream(new ByteArrayInputStream(bytes));
    input.skipBytes(8);
    constants = new Object[number()];
    for (int i = 1; i < constants.length; i++) {
      int tag = input.readUnsignedByte();
      if (tag == 1) constants[i] = input.readUTF();
      else if (tag == 7 || tag == 8 || tag == 16 || tag == 19 || tag == 20) constants[i] = number();
      else input.skipBytes(tag == 15 ? 3 : tag == 5 || tag == 6 ? 8 : 4);
      // A long or a double takes two places.
      if (tag == 5 || tag == 6) i++;
    }
    input.skipBytes(2);
    name = ((String) constants[(Integer) constants[number()]]).replace('/', '.');
    input.skipBytes(2);
    input.skipBytes(2 * number());
    members(fields);
    members(methods);
    attributes(true);
  }

  private void members(Set<String> names) throws IOException {
    for (int left = number(); left > 0; left--) {
      boolean isBridge = (number() & 0x40) != 0;
      names.add((String) constants[number()]);
      input.skipBytes(2);
      attributes(!isBridge);
    }
  }

  private void attributes(boolean areWanted) throws IOException {
    for (int left = number(); left > 0; left--) {
      String kind = (String) constants[number()];
      int length = input.readInt();
      hasLocals |= kind.equals("LocalVariableTable");
      if (areWanted && kind.equals("Code")) {
        input.skipBytes(4);
        input.skipBytes(input.readInt());
        input.skipBytes(8 * number());
        attributes(true);
      } else if (kind.equals("LineNumberTable")) {
        for (int rows = number(); rows > 0; rows--) lines.add(input.readInt() & 0xffff);
      } else if (kind.equals("SourceFile")) {
        sourceName = (String) constants[number()];
      } else {
        input.skipBytes(length);
      }
    }
  }

  private int number() throws IOException {
    return input.readUnsignedShort();
  }
}
