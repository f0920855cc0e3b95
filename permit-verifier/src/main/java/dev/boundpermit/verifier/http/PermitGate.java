package dev.boundpermit.verifier.http;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.CloseRequest;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.net.URI;
import java.security.Principal;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Lets a request reach the application only with a permit, and only once, whatever the server.
 * Thread-safe: build one and keep it.
 *
 * <p>An adapter that may block calls {@link #admit}. Any other takes the same steps one by one:
 * {@link #needsPermit}, {@link #admitsAsExempt}, {@link #bodyOf} and {@link #decide}. Of those,
 * only the first never blocks.
 */
public final class PermitGate {
  private final BodyRules rules;
  private final PublicOrigin origin;
  private final GateReporter reporter;
  private final @Nullable Predicate<? super Principal> exempt;
  private final OutcomeRules outcomes;

  PermitGate(
      BodyRules rules, @Nullable Predicate<? super Principal> exempt, OutcomeRules outcomes) {
    this.rules = rules;
    this.origin = rules.origin();
    this.reporter = rules.reporter();
    this.exempt = exempt;
    this.outcomes = outcomes;
  }

  /** Starts a gate around a verifier. */
  public static Builder builder(PermitVerifier verifier) {
    return new Builder(verifier);
  }

  /** Decides what becomes of a request. It reads the body only if the request needs a permit. */
  public Admission admit(IncomingRequest request, InputStream stream) {
    if (!needsPermit(request) || admitsAsExempt(request)) {
      return new Admission.Unchecked(stream, () -> {});
    }
    IncomingBody body = bodyOf(request);
    body.readFrom(stream);
    Admission admission = decide(request, body);
    return admission instanceof Admission.Unchecked
        ? new Admission.Unchecked(new SequenceInputStream(body.stream(), stream), body::close)
        : admission;
  }

  /**
   * Tells whether a request must come with a permit, unless its caller is exempt. It is also true
   * of a close that has a permit, whichever paths are protected, since the gate answers that
   * itself.
   */
  public boolean needsPermit(IncomingRequest request) {
    return request.paths().stream()
        .anyMatch(
            path ->
                (path.endsWith(CloseRequest.PATH_END) && isClose(request))
                    || rules
                        .scope()
                        .needsPermit(
                            origin.prefix() + path,
                            () -> origin.request(request.head(), new byte[0])));
  }

  /** Tells whether the caller needs no permit, and if so tells the log and the listeners. */
  public boolean admitsAsExempt(IncomingRequest request) {
    boolean isExempt = isExempt(request);
    if (isExempt) {
      reporter.exempt(request);
    }
    return isExempt;
  }

  /** Returns the request's body, of which nothing has been read yet. */
  public IncomingBody bodyOf(IncomingRequest request) {
    return new IncomingBody(rules, request);
  }

  /**
   * Checks a request that needs a permit, once the reading of its body has ended. Closing the
   * result closes the body.
   */
  public Admission decide(IncomingRequest request, IncomingBody body) {
    UnreadableRequest fault = body.fault();
    Verdict refusal = body.refusal();
    if (fault != null) {
      reporter.unreadable(request, fault);
      return isReportOnly() && !isClose(request)
          ? new Admission.Unchecked(body.stream(), body::close)
          : new Admission.Answered(fault.response(), true, body::close);
    } else if (refusal != null) {
      return new Admission.Answered(responseTo(refusal), true, body::close);
    }
    long start = System.nanoTime();
    Request signed = origin.request(request.head(), body.bytes());
    if (isReportOnly()) {
      Optional<Verdict> failure = rules.verifier().firstFailure(signed, request.principal());
      reporter.verdict(request, signed, failure.orElse(null), start);
      return isClose(request)
          ? new Admission.Answered(responseTo(failure.orElseThrow()), false, body::close)
          : new Admission.Unchecked(body.stream(), body::close);
    }
    Verdict verdict = rules.verifier().verify(signed, request.principal());
    reporter.verdict(request, signed, verdict, start);
    return verdict instanceof Verified verified
        ? new VerifiedCall(
            verified,
            new DigestedRequest(signed, body.bytes(), verified.typeSettings()),
            outcomes,
            reporter,
            body::close)
        : new Admission.Answered(responseTo(verdict), false, body::close);
  }

  /**
   * Returns the refusal of a request that needed no permit, and was dispatched to a path that does.
   * It is empty in report-only mode.
   */
  public Optional<GateResponse> refuseForwarded(IncomingRequest request) {
    return refuse(request, UnreadableRequest.FORWARDED);
  }

  /**
   * Returns a refusal if other filters have changed a request's method, path or query, and it needs
   * a permit before or after the change. The handler would then not be the one that a permit names.
   * It is empty for an exempt caller, and in report-only mode.
   *
   * @param routed the head by which the server will choose the handler
   */
  public Optional<GateResponse> refuseIfRerouted(IncomingRequest request, Request routed) {
    Request arrived = request.head();
    boolean isSame =
        arrived.method().equals(routed.method())
            && arrived.path().equals(routed.path())
            && (arrived.query().equals(routed.query())
                || DigestedRequest.parameters(arrived.query())
                    .equals(DigestedRequest.parameters(routed.query())));
    return isSame
            || !(needsPermit(request) || needsPermit(IncomingRequest.of(routed, null)))
            || isExempt(request)
        ? Optional.empty()
        : refuse(request, UnreadableRequest.REROUTED);
  }

  /** Tells whether verdicts are only reported. */
  public boolean isReportOnly() {
    return reporter.reportOnly();
  }

  /** Tells whether any caller can be exempt. */
  public boolean hasExemption() {
    return exempt != null;
  }

  /** Returns how long a body may take to arrive. */
  public Duration bodyTimeout() {
    return rules.timeout();
  }

  /** Returns what callers address, if that was set. */
  public Optional<URI> publicOrigin() {
    return Optional.ofNullable(origin.url());
  }

  /** Returns the path that a proxy in front strips; empty if there is none. */
  public String strippedPrefix() {
    return origin.prefix();
  }

  static boolean isClose(IncomingRequest request) {
    return request.hasPermit() && CloseRequest.matches(request.head());
  }

  private boolean isExempt(IncomingRequest request) {
    if (exempt == null || request.hasPermit()) {
      return false;
    }
    Principal principal = request.principal();
    return principal != null && exempt.test(principal);
  }

  private Optional<GateResponse> refuse(IncomingRequest request, UnreadableRequest fault) {
    reporter.unreadable(request, fault);
    return isReportOnly() ? Optional.empty() : Optional.of(GateResponse.of(fault.response()));
  }

  private static Response responseTo(Verdict notVerified) {
    return notVerified.fold(
        unreachable -> {
          throw new AssertionError();
        },
        Repeat::markedResponse,
        Refused::response,
        CouldNotCheck::response);
  }

  /** Collects a gate's settings. */
  public static final class Builder extends GateSettings<Builder> {
    private Builder(PermitVerifier verifier) {
      super(verifier);
    }

    @Override
    protected Builder self() {
      return this;
    }

    /**
     * Returns the gate.
     *
     * @throws IllegalStateException if a route of the trust would need no permit, or a status has
     *     two meanings
     * @throws dev.boundpermit.verifier.store.ConsumeStoreException in report-only mode, if the
     *     store cannot be marked as unprotected
     */
    public PermitGate build() {
      return buildGate();
    }
  }
}
