package idegate;

/** Why something can't be done, as one line for the user. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;

  Refusal(String message) {
    super(message, null, false, false);
  }

  static String reason(Exception fault) {
    if (fault instanceof Refusal) return fault.getMessage();
    if (fault instanceof com.sun.jdi.VMDisconnectedException) return "The program has ended.";
    fault.printStackTrace();
    return "The JVM's debug interface failed: " + fault + ".";
  }
}
