package dev.boundpermit.servlet;

import dev.boundpermit.verifier.http.BodySource;
import dev.boundpermit.verifier.http.GateResponse;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * Lets the gate wait for a body on the container's thread. The only way back into a filter chain
 * from a {@code ReadListener} is an async dispatch, which skips filters that run once for a
 * request. A sender could then avoid authentication by being slow.
 */
final class ServletBodySource implements BodySource {
  private final HttpServletRequest request;
  private final HttpServletResponse response;
  private @Nullable ServletInputStream in;

  ServletBodySource(HttpServletRequest request, HttpServletResponse response) {
    this.request = request;
    this.response = response;
  }

  @Override
  public InputStream open() throws IOException {
    in = request.getInputStream();
    return in;
  }

  @Override
  public boolean isFinished() {
    return in != null && in.isFinished();
  }

  @Override
  public boolean endsWithItsLength() {
    return EarlyResponse.isHttp1(request);
  }

  @Override
  public void answerEarly(GateResponse answer) throws IOException {
    EarlyResponse.write(answer, request, response);
  }
}
