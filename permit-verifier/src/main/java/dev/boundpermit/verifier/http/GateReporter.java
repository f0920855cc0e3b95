package dev.boundpermit.verifier.http;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.Conclusion;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.Reason;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import dev.boundpermit.verifier.store.Outcome;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Tells the log and the listeners what the gate did. */
record GateReporter(List<GateListener> listeners, boolean reportOnly, PublicOrigin origin) {
  static final System.Logger LOG = System.getLogger("dev.boundpermit");

  void announce() {
    if (reportOnly) {
      LOG.log(
          Level.WARNING,
          "REPORT ONLY: NOTHING IS PROTECTED. Requests with no permit, a bad one or a used one all reach the application."
              + " No permit can be closed as never used until every node enforces, and you then run permit store protected.");
    }
  }

  void exempt(IncomingRequest request) {
    tell(
        request,
        Level.DEBUG,
        () -> name(request) + ": exempt",
        new CheckResult("exempt", null, null, Duration.ZERO));
  }

  void unreadable(IncomingRequest request, UnreadableRequest fault) {
    tell(
        request,
        fault == UnreadableRequest.DRAINED ? Level.ERROR : Level.INFO,
        () -> name(request) + ": " + fault.detail(),
        new CheckResult("unchecked", null, fault.code(), Duration.ZERO));
  }

  /**
   * @param verdict null if report-only mode found nothing wrong
   */
  void verdict(
      IncomingRequest source, Request request, @Nullable Verdict verdict, long startNanos) {
    Duration elapsed = Duration.ofNanos(System.nanoTime() - startNanos);
    Supplier<String> name = () -> quote(request.method() + ' ' + request.path()) + ": ";
    // A close has an outcome of its own, so that it does not count as a failed payment.
    boolean isClose = CloseRequest.matches(request);
    if (verdict instanceof Repeat closed && isClose) {
      tell(
          source,
          Level.INFO,
          () -> name.get() + closed,
          new CheckResult("close", null, closed.completion().outcome().code(), elapsed)
              .with(verdict));
    } else if (verdict instanceof Refused refused) {
      tell(
          source,
          Level.INFO,
          () -> name.get() + refused + hints(request, refused),
          new CheckResult(
                  isClose ? "close" : "refused", refused.step(), refused.reason().code(), elapsed)
              .with(verdict));
    } else if (verdict instanceof CouldNotCheck unchecked) {
      tell(
          source,
          Level.WARNING,
          () -> name.get() + unchecked,
          new CheckResult(
                  isClose ? "close" : "could-not-check",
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
          new CheckResult(outcome, null, null, elapsed).with(verdict));
    }
  }

  void conclusion(Verified verified, Conclusion conclusion) {
    if (conclusion.outcome() == Outcome.EFFECT_UNKNOWN && !verified.typeSettings().readOnly()) {
      LOG.log(
          Level.WARNING,
          () -> "the effect of " + verified.permit() + " is unknown; an operator must resolve it");
    }
    each(listener -> listener.onConclusion(verified, conclusion));
  }

  /** Names the usual causes when a server has changed a request. */
  private String hints(Request request, Refused refused) {
    if (refused.reason() == Reason.CONTENT_MISMATCH && request.bodyLength() == 0) {
      return "; the body is empty. If an earlier filter reads it in a servlet container, map PermitFilter.bodyKeeper() ahead of that";
    } else if (refused.reason() == Reason.ACTION_MISMATCH && mayBeUpload(request)) {
      return "; with body: bytes the action holds Content-Type" + respelling(request);
    } else if (refused.reason() != Reason.REQUEST_SIGNATURE_INVALID) {
      return "";
    }
    String hints =
        "; it was checked for "
            + quote(
                request.method()
                    + ' '
                    + request.scheme()
                    + "://"
                    + request.authority()
                    + request.path())
            + (origin.url() == null ? ", and behind a proxy you must set the public origin" : "");
    return Binding.field(request, Binding.SIGNATURE_INPUT).contains("\"content-type\"")
        ? hints + "; it covers Content-Type" + respelling(request)
        : hints;
  }

  private static boolean mayBeUpload(Request request) {
    String type = Text.lowerAscii(Binding.field(request, "Content-Type"));
    return request.bodyLength() > 0
        && !type.isEmpty()
        && !type.contains("json")
        && !type.contains("urlencoded");
  }

  private static String respelling(Request request) {
    return ", which arrived as "
        + quote(Binding.field(request, "Content-Type"))
        + " (if your own Jetty has respelled it, set headerCacheCaseSensitive)";
  }

  private void tell(
      IncomingRequest request, Level level, Supplier<String> message, CheckResult result) {
    LOG.log(level, () -> (reportOnly ? "report only: " : "") + message.get());
    each(listener -> listener.onCheck(request, result));
  }

  private void each(Consumer<GateListener> call) {
    for (GateListener listener : listeners) {
      try {
        call.accept(listener);
      } catch (RuntimeException e) {
        LOG.log(Level.ERROR, "a listener failed", e);
      }
    }
  }

  private static String name(IncomingRequest request) {
    return quote(request.head().method() + ' ' + request.head().path());
  }
}
