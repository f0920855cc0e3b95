package dev.boundpermit.agent;

/** The decider or the journal could not be used. The message is one line, safe to print. */
public final class AgentException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  AgentException(Exception cause) {
    super(cause.getMessage(), cause);
  }
}
