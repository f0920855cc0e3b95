package dev.boundpermit.agent;

/** Carries out an action that the decider has permitted. */
@FunctionalInterface
public interface Tool {
  /**
   * Acts, and says how it went. An exception counts as a failure that may have had an effect. If it
   * or one of its causes is a timeout, an interrupt, a cancellation or a broken connection, the
   * outcome is unknown.
   */
  ToolResult call() throws Exception;
}
