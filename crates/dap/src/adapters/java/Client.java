package idegate;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.*;

/** The Debug Adapter Protocol's messages, on the standard streams. */
final class Client {
  private final InputStream input = System.in;
  private final OutputStream output = new FileOutputStream(FileDescriptor.out);
  private int sequence;

  /** Null once the client has gone. */
  Json read() throws IOException {
    int length = 0;
    StringBuilder line = new StringBuilder();
    for (int c; (c = input.read()) >= 0; ) {
      if (c != '\n') {
        line.append((char) c);
        continue;
      }
      String header = line.toString().trim();
      if (header.isEmpty()) return Json.parse(new String(input.readNBytes(length), UTF_8));
      if (header.startsWith("Content-Length:"))
        length = Integer.parseInt(header.substring(15).trim());
      line.setLength(0);
    }
    return null;
  }

  void event(String name, Object... body) {
    send(Json.of("type", "event", "event", name, "body", Json.of(body)));
  }

  void answer(Json request, Json body) {
    send(response(request, true).with("body", body));
  }

  void refuse(Json request, String reason) {
    send(response(request, false).with("message", reason));
  }

  private static Json response(Json request, boolean isSuccess) {
    return Json.of("type", "response", "success", isSuccess)
        .with("request_seq", request.number("seq"))
        .with("command", request.text("command"));
  }

  private synchronized void send(Json message) {
    byte[] body = message.with("seq", ++sequence).toString().getBytes(UTF_8);
    try {
      output.write(("Content-Length: " + body.length + "\r\n\r\n").getBytes(UTF_8));
      output.write(body);
    } catch (IOException gone) {
      // The end of the input follows, and ends the session.
    }
  }
}
