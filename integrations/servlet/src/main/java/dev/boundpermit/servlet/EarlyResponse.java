package dev.boundpermit.servlet;

import dev.boundpermit.verifier.http.GateResponse;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.ReadListener;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Answers a request whose body may still be on its way, and closes the connection.
 *
 * <p>After an ordinary request Tomcat reads the rest of the body on a thread, however slowly it
 * comes and even with {@code Connection: close}. After an async request it does not. So the request
 * goes async, and is never dispatched. For a moment it discards what arrives, since a reset could
 * make a prompt sender miss the answer.
 */
final class EarlyResponse implements ReadListener, AsyncListener {
  private static final Duration LINGER = Duration.ofSeconds(2);
  private static final int MOST_DISCARDED = 4 * 1024 * 1024;
  private static final String WRITTEN = EarlyResponse.class.getName();

  private final AsyncContext async;
  private final ServletInputStream in;
  private final AtomicBoolean isEnded = new AtomicBoolean();
  private long discarded;

  private EarlyResponse(AsyncContext async, ServletInputStream in) {
    this.async = async;
    this.in = in;
  }

  /** Sends the answer, unless {@link #write} has sent one, and lets go of the thread. */
  static void send(GateResponse answer, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    if (request.getAttribute(WRITTEN) == null) {
      write(answer, request, response);
    }
    HttpServletRequest raw = IncomingServletRequest.innermost(request);
    // An earlier filter that buffers the response would never send it after an async start.
    if (isHttp1(raw) && raw.isAsyncSupported() && response.isCommitted()) {
      discardRest(raw);
    }
  }

  static void write(GateResponse answer, HttpServletRequest request, HttpServletResponse response)
      throws IOException {
    request.setAttribute(WRITTEN, true);
    if (isHttp1(request)) {
      response.setHeader("Connection", "close");
    }
    Responses.send(answer, response);
    response.flushBuffer();
  }

  private static void discardRest(HttpServletRequest raw) throws IOException {
    ServletInputStream in;
    try {
      in = raw.getInputStream();
    } catch (IllegalStateException readerWasTaken) {
      return;
    }
    if (in.isFinished()) {
      return;
    }
    EarlyResponse rest = new EarlyResponse(raw.startAsync(), in);
    rest.async.setTimeout(LINGER.toMillis());
    rest.async.addListener(rest);
    try {
      in.setReadListener(rest);
    } catch (UnsupportedOperationException asInSpringsMock) {
      rest.end();
    }
  }

  static boolean isHttp1(HttpServletRequest request) {
    return request.getProtocol().startsWith("HTTP/1");
  }

  @Override
  public void onDataAvailable() throws IOException {
    byte[] chunk = new byte[4096];
    while (!isEnded.get() && in.isReady()) {
      int count = in.read(chunk);
      discarded += count;
      if (count < 0) {
        return;
      } else if (discarded > MOST_DISCARDED) {
        end();
      }
    }
  }

  @Override
  public void onAllDataRead() {
    end();
  }

  @Override
  public void onError(Throwable failure) {
    end();
  }

  @Override
  public void onError(AsyncEvent event) {
    end();
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    end();
  }

  @Override
  public void onComplete(AsyncEvent event) {
    isEnded.set(true);
  }

  @Override
  public void onStartAsync(AsyncEvent event) {}

  private void end() {
    if (isEnded.compareAndSet(false, true)) {
      async.complete();
    }
  }
}
