package dev.boundpermit.servlet;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.servlet.internal.UnreadableRequest;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.Outcome;
import jakarta.servlet.http.HttpServletRequest;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the log and the listeners what the filter did. */
record FilterReporter(List<PermitListener> listeners, boolean reportOnly) {
  static final System.Logger LOG = System.getLogger("dev.boundpermit");

  void announce() {
    if (reportOnly) {
      LOG.log(
          Level.WARNING,
          "REPORT ONLY: NOTHING IS PROTECTED. Requests with no permit, a bad one or a used one all reach the application.");
    }
  }

  void exempt(HttpServletRequest request) {
    tell(
        request,
        Level.DEBUG,
        () -> name(request) + ": exempt",
        new Ruling("exempt", null, null, Duration.ZERO));
  }

  void unreadable(HttpServletRequest request, UnreadableRequest fault) {
    tell(
        request,
        fault == UnreadableRequest.DRAINED ? Level.ERROR : Level.INFO,
        () -> name(request) + ": " + fault.detail(),
        new Ruling("unchecked", null, fault.code(), Duration.ZERO));
  }

  /**
   * @param verdict null if report-only mode found nothing wrong
   */
  void verdict(
      HttpServletRequest source,
      Request request,
      @Nullable Verdict verdict,
      PublicOrigin origin,
      long startNanos) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    Supplier<String> name = () -> quote(request.method() + ' ' + request.path()) + ": ";
    if (verdict instanceof Refused refused) {
      tell(
          source,
          Level.INFO,
          () -> name.get() + refused + hints(request, refused, origin),
          new Ruling("refused", refused.step(), refused.reason().code(), elapsed).with(verdict));
    } else if (verdict instanceof CouldNotCheck unchecked) {
      tell(
          source,
          Level.WARNING,
          () -> name.get() + unchecked,
          new Ruling(
                  "could-not-check",
                  unchecked.step().orElse(null),
                  unchecked.dependency().code(),
                  elapsed)
              .with(verdict));
    } else {
      String outcome = Objects.toString(verdict, "would-pass");
      tell(
          source,
          reportOnly ? Level.INFO : Level.DEBUG,
          () -> name.get() + outcome,
          new Ruling(outcome, null, null, elapsed).with(verdict));
    }
  }

  void conclusion(Verified verified, Conclusion conclusion) {
    if (conclusion.outcome() == Outcome.EFFECT_UNKNOWN) {
      LOG.log(
          Level.WARNING,
          () -> "the effect of " + verified.permit() + " is unknown; an operator must resolve it");
    }
    each(listener -> listener.onConclusion(verified, conclusion));
  }

  /** Names the usual causes when a request's signature fails. */
  private static String hints(Request request, Refused refused, PublicOrigin origin) {
    if (refused.reason() == Reason.CONTENT_MISMATCH && request.body().length == 0) {
      return "; the body is empty. If an earlier filter reads it, map PermitFilter.bodyKeeper() ahead of that";
    } else if (refused.reason() != Reason.REQUEST_SIGNATURE_INVALID) {
      return "";
    }
    String hints =
        "; it was checked for "
            + quote(request.scheme() + "://" + request.authority() + request.path())
            + (origin.url() == null ? ", and behind a proxy you must set the public origin" : "");
    return Binding.field(request, Binding.SIGNATURE_INPUT).contains("\"content-type\"")
        ? hints
            + "; it covers Content-Type, which the container may have respelled as "
            + quote(Binding.field(request, "Content-Type"))
            + " (on Jetty, set headerCacheCaseSensitive)"
        : hints;
  }

  private void tell(
      HttpServletRequest request, Level level, Supplier<String> message, Ruling ruling) {
    LOG.log(level, () -> (reportOnly ? "report only: " : "") + message.get());
    each(listener -> listener.onRuling(request, ruling));
  }

  private void each(Consumer<PermitListener> call) {
    for (PermitListener listener : listeners) {
      try {
        call.accept(listener);
      } catch (RuntimeException e) {
        LOG.log(Level.ERROR, "a listener failed", e);
      }
    }
  }

  private static String name(HttpServletRequest request) {
    return quote(request.getMethod() + ' ' + request.getRequestURI());
  }
}
