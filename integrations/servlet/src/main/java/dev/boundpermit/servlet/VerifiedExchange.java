package dev.boundpermit.servlet;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.Outcome;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.AsyncEvent;
import jakarta.servlet.AsyncListener;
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
  private final Verified verified;
  private final HttpServletResponse real;
  private final ResponseBuffer buffer;
  private final HeldResponse held;
  private final OutcomeRules outcomes;
  private final FilterReporter reporter;
  private final AtomicBoolean finished = new AtomicBoolean();
  private volatile @Nullable AsyncContext async;
  private volatile boolean dispatched;
  private volatile boolean failed;

  VerifiedExchange(
      Verified verified, HttpServletResponse real, OutcomeRules outcomes, FilterReporter reporter) {
    this.verified = verified;
    this.real = real;
    this.buffer =
        new ResponseBuffer(
            outcomes.storedBytes(),
            work -> requireNonNull(async, "the request is not async").start(work));
    this.held = new HeldResponse(real, buffer);
    this.outcomes = outcomes;
    this.reporter = reporter;
  }

  HttpServletResponse response() {
    return held;
  }

  void start(HttpServletRequest request, Request signed, FilterChain chain) throws IOException {
    run(VerifiedRequest.of(request, signed, this), held, chain);
  }

  void resume(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException {
    run(
        request,
        response instanceof ServletResponseWrapper wrapper && wrapper.isWrapperFor(held)
            ? response
            : held,
        chain);
  }

  AsyncContext wentAsync(AsyncContext context) {
    async = context;
    return new HeldAsyncContext(context, this);
  }

  void dispatched() {
    dispatched = true;
  }

  void completed() {
    try {
      finish(null, null);
    } catch (IOException e) {
      FilterReporter.LOG.log(
          System.Logger.Level.DEBUG, "the caller has gone; a repeat gets the result", e);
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
      FilterReporter.LOG.log(
          System.Logger.Level.ERROR,
          "an async response went past PermitFilter and is lost; is the filter mapped for ASYNC dispatches?");
      buffer.clear();
      reporter.conclusion(verified, conclude(Outcome.EFFECT_UNKNOWN, "", Responses.error(500)));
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
      FilterReporter.LOG.log(
          System.Logger.Level.ERROR, "the application failed on " + verified.permit(), e);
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
    failed = true;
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
    try {
      if (failure != null) {
        held.reset();
        held.sendError(500);
      }
      Outcome outcome =
          failed || failure != null
              ? Outcome.EFFECT_UNKNOWN
              : outcomes.of(held, verified.typeSettings());
      String actionId = OutcomeRules.actionId(held, verified.permit());
      Optional<String> error = held.takeError();
      if (error.isPresent()) {
        ErrorPage.render(outcomes.errorPath(), request, held, error.get(), failure);
      }
      Response written = outcomes.toStore(held, held.seal());
      Conclusion conclusion = conclude(outcome, actionId, written);
      reporter.conclusion(verified, conclusion);
      send(conclusion.response(), written);
    } finally {
      buffer.clear();
    }
  }

  private Conclusion conclude(Outcome outcome, String actionId, Response response) {
    try {
      return switch (outcome) {
        case EFFECTED -> verified.effected(actionId, response);
        case NOTHING_DONE -> verified.nothingDone(response);
        case EFFECT_UNKNOWN -> verified.effectUnknown(response);
      };
    } catch (IllegalStateException e) {
      return verified.conclusion().orElseThrow(() -> e);
    }
  }

  /**
   * If the application gave a response to {@link Verified} itself, that is what a repeat gets, and
   * so the caller does too.
   */
  private void send(Response concluded, Response written) throws IOException {
    if (concluded.withoutHeader(ConfirmationFormat.FIELD).equals(written)) {
      concluded
          .headers()
          .getOrDefault(ConfirmationFormat.FIELD, List.of())
          .forEach(token -> real.setHeader(ConfirmationFormat.FIELD, token));
      buffer.sendTo(real);
    } else {
      held.reset();
      Responses.send(concluded, real);
    }
  }
}
