package dev.boundpermit.verifier.http;

import java.io.IOException;
import java.io.InputStream;

/** A body that is read on a thread which may block. */
public interface BodySource {
  /**
   * Returns the server's stream. It is asked for once, and only if the body is wanted.
   *
   * @throws IllegalStateException if other code has taken the body
   */
  InputStream open() throws IOException;

  /** Tells whether the stream is known to be at its end. */
  boolean isFinished();

  /**
   * Tells whether a body ends with its declared length, as in HTTP/1. In HTTP/2, a sender can hold
   * back the end of a body whose bytes have all come.
   */
  boolean endsWithItsLength();

  /**
   * Sends the answer to a body that is overdue, if the server can do that while a read is blocked.
   * It is called on another thread, and {@link PermitGate#decide} later gives the same answer.
   */
  void answerEarly(GateResponse response) throws IOException;
}
