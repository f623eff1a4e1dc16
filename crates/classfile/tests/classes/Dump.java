import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.net.URI;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.ZipFile;

/** Prints the name, length and bytes of each class in the given jars, or else in this runtime. */
public class Dump {
    static final DataOutputStream OUT = new DataOutputStream(new BufferedOutputStream(System.out, 1 << 16));

    public static void main(String[] jars) throws Exception {
        for (String path : jars) {
            try (var jar = new ZipFile(path)) {
                for (var entry : jar.stream().toList()) {
                    print(entry.getName(), jar.getInputStream(entry).readAllBytes());
                }
            }
        }
        if (jars.length == 0) {
            Path modules = FileSystems.getFileSystem(URI.create("jrt:/")).getPath("/modules");
            for (Path file : Files.walk(modules).filter(Files::isRegularFile).toList()) {
                print(file.subpath(2, file.getNameCount()).toString(), Files.readAllBytes(file));
            }
        }
        OUT.flush();
    }

    static void print(String name, byte[] content) throws Exception {
        if (name.endsWith(".class")) {
            OUT.writeUTF(name);
            OUT.writeInt(content.length);
            OUT.write(content);
        }
    }
}
