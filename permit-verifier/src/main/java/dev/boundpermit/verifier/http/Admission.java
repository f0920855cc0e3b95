package dev.boundpermit.verifier.http;

import dev.boundpermit.core.Response;
import java.io.InputStream;

/**
 * What an adapter must do with a request. Close it when the response has been sent, or cannot be.
 */
public sealed interface Admission extends AutoCloseable
    permits Admission.Unchecked, Admission.Answered, VerifiedCall {
  @Override
  void close();

  /**
   * Hand the request to the application: it needs no permit, is exempt, or was only reported on.
   */
  final class Unchecked implements Admission {
    private final InputStream stream;
    private final Runnable release;

    Unchecked(InputStream stream, Runnable release) {
      this.stream = stream;
      this.release = release;
    }

    /**
     * Returns the body for the application. From {@link PermitGate#admit} it is the whole body, and
     * from {@link PermitGate#decide} it is the part that the gate has read.
     */
    public InputStream body() {
      return stream;
    }

    @Override
    public void close() {
      release.run();
    }
  }

  /** Send this response, which is a refusal or a repeat. The application must not run. */
  final class Answered implements Admission {
    private final GateResponse response;
    private final boolean isEarly;
    private final Runnable release;

    Answered(Response response, boolean isEarly, Runnable release) {
      this.response = GateResponse.of(response);
      this.isEarly = isEarly;
      this.release = release;
    }

    /** Returns the response. */
    public GateResponse response() {
      return response;
    }

    /**
     * Tells whether the body may still be on its way. If so, close the connection after the
     * response.
     */
    public boolean isEarly() {
      return isEarly;
    }

    @Override
    public void close() {
      release.run();
    }
  }
}
