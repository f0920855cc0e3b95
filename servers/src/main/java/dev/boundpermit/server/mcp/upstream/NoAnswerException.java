package dev.boundpermit.server.mcp.upstream;

/** A request got no answer that can be used. */
public final class NoAnswerException extends Exception {
  private static final long serialVersionUID = 1L;

  private final String reason;
  private final boolean mayHaveRun;

  private NoAnswerException(String reason, boolean mayHaveRun) {
    super(reason, null, false, false);
    this.reason = reason;
    this.mayHaveRun = mayHaveRun;
  }

  /** The server certainly did not act on the request. */
  static NoAnswerException notRun(String reason) {
    return new NoAnswerException(reason, false);
  }

  /** The server may have acted on the request. */
  public static NoAnswerException inDoubt(String reason) {
    return new NoAnswerException(reason, true);
  }

  /** Returns the cause as a clause, such as "the server ended with exit code 1". */
  public String reason() {
    return reason;
  }

  public boolean mayHaveRun() {
    return mayHaveRun;
  }
}
