package dev.boundpermit.servlet;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.VerifiedCall;
import dev.boundpermit.verifier.trust.ActionType;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/**
 * A verified request's way through the application, over any number of dispatches, to its one
 * conclusion.
 */
final class VerifiedExchange implements AsyncListener {
  static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final VerifiedCall call;
  private final HttpServletResponse real;
  private final HeldResponse held;
  private final @Nullable String errorPath;
  private final AtomicBoolean finished = new AtomicBoolean();
  private volatile @Nullable AsyncContext async;
  private volatile boolean dispatched;

  VerifiedExchange(VerifiedCall call, HttpServletResponse real, @Nullable String errorPath) {
    this.call = call;
    this.real = real;
    this.held =
        new HeldResponse(
            real, call, work -> requireNonNull(async, "the request is not async").start(work));
    this.errorPath = errorPath;
  }

  HttpServletResponse response() {
    return held;
  }

  ActionType type() {
    return call.verified().typeSettings();
  }

  void start(HttpServletRequest request, FilterChain chain) throws IOException {
    run(new VerifiedRequest(request, call.request(), this), held, chain);
  }

  /** Some servlet has sent the request on, and either it or the next one may act. */
  void dispatchAgain(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    call.handlerMayHaveRun();
    if (request.getDispatcherType() == DispatcherType.ASYNC) {
      boolean isHeld =
          response instanceof ServletResponseWrapper wrapper && wrapper.isWrapperFor(held);
      run(request, isHeld ? response : held, chain);
    } else {
      chain.doFilter(request, response);
    }
  }

  AsyncContext wentAsync(AsyncContext context) {
    async = context;
    call.handlerMayHaveRun();
    return new HeldAsyncContext(context, this);
  }

  void dispatched() {
    dispatched = true;
  }

  void completed() {
    try {
      finish(null, null);
    } catch (IOException e) {
      LOG.log(System.Logger.Level.DEBUG, "the caller has gone; a repeat gets the result", e);
    }
  }

  @Override
  public void onTimeout(AsyncEvent event) {
    fail(event, 504);
  }

  @Override
  public void onError(AsyncEvent event) {
    fail(event, 500);
  }

  @Override
  public void onStartAsync(AsyncEvent event) {}

  @Override
  public void onComplete(AsyncEvent event) {
    if (finished.compareAndSet(false, true)) {
      LOG.log(
          System.Logger.Level.ERROR,
          "an async response went past PermitFilter and is lost; is the filter mapped for ASYNC dispatches?");
      call.close();
    }
  }

  private void run(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException {
    async = null;
    dispatched = false;
    Throwable failure = null;
    try {
      chain.doFilter(request, response);
    } catch (IOException | ServletException | RuntimeException | Error e) {
      call.threw(e);
      failure = e;
    }
    AsyncContext context = async;
    if (context == null) {
      finish(request, failure);
    } else if (failure != null) {
      finish(null, failure);
      context.complete();
    } else if (!finished.get()) {
      // Last, so that the application's own listeners have had their say.
      context.addListener(this);
    }
  }

  /** Whatever the application answers after a timeout, its work may still be running. */
  private void fail(AsyncEvent event, int status) {
    call.timedOut();
    if (!dispatched && !finished.get()) {
      held.reset();
      held.sendError(status);
      completed();
      event.getAsyncContext().complete();
    }
  }

  /**
   * @param request null if no error page can be reached from this thread
   */
  private void finish(@Nullable HttpServletRequest request, @Nullable Throwable failure)
      throws IOException {
    if (!finished.compareAndSet(false, true)) {
      return;
    }
    try (call) {
      if (failure != null) {
        held.reset();
        held.sendError(500);
      }
      Optional<String> error = held.takeError();
      if (error.isPresent()) {
        call.fixOutcome(held.getStatus(), held.fields());
        ErrorPage.render(errorPath, request, held, error.get(), failure);
      }
      held.flushBuffer();
      send(call.conclude(held.getStatus(), held.fields()));
    }
  }

  private void send(GateResponse response) throws IOException {
    if (response.isFromApplication()) {
      // The container has the other fields already.
      response
          .headers()
          .getOrDefault(ConfirmationFormat.FIELD, List.of())
          .forEach(token -> real.setHeader(ConfirmationFormat.FIELD, token));
      Responses.sendBody(response, real);
    } else {
      held.reset();
      Responses.send(response, real);
    }
  }
}
