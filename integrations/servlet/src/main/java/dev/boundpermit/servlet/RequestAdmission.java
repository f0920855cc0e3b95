package dev.boundpermit.servlet;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.servlet.internal.UnreadableRequest;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Refused;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.internal.http.PermitScope;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.security.Principal;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Predicate;

/** Decides what becomes of each dispatch of a request. */
final class RequestAdmission {
  private final PermitVerifier verifier;
  private final PermitScope scope;
  private final PublicOrigin origin;
  private final Predicate<? super Principal> exempt;
  private final BodyReader reader;
  private final OutcomeRules outcomes;
  private final FilterReporter reporter;

  // This attribute belongs to this filter alone, so that what another one admitted is still checked
  // here.
  private final String admitted = RequestAdmission.class.getName() + '.' + UUID.randomUUID();
  private final String rejected = admitted + ".rejected";
  private final String keptBody = admitted + ".body";

  RequestAdmission(
      PermitVerifier verifier,
      PermitScope scope,
      PublicOrigin origin,
      Predicate<? super Principal> exempt,
      BodyReader reader,
      OutcomeRules outcomes,
      FilterReporter reporter) {
    this.verifier = verifier;
    this.scope = scope;
    this.origin = origin;
    this.exempt = exempt;
    this.reader = reader;
    this.outcomes = outcomes;
    this.reporter = reporter;
    reporter.announce();
  }

  void keepBody(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (request.getDispatcherType() != DispatcherType.REQUEST
        || !hasPermit(request)
        || !needsPermit(request)) {
      chain.doFilter(request, response);
      return;
    }
    RequestBody body = read(request, response);
    try {
      if (body.fault() != null && !reporter.reportOnly()) {
        reject(request, response, body.fault());
      } else {
        request.setAttribute(keptBody, body);
        chain.doFilter(body.replay(request, response), response);
      }
    } finally {
      body.releaseAfter(request);
    }
  }

  void handle(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType dispatch = request.getDispatcherType();
    Object earlier = request.getAttribute(admitted);
    if (request.getAttribute(rejected) != null && dispatch == DispatcherType.INCLUDE) {
      // When a read fails after our answer has gone, Tomcat tries to append its error page.
      return;
    } else if (earlier instanceof VerifiedExchange exchange && dispatch == DispatcherType.ASYNC) {
      exchange.resume(request, response, chain);
    } else if (earlier != null || dispatch == DispatcherType.ERROR || !needsPermit(request)) {
      chain.doFilter(request, response);
    } else if (isExempt(request)) {
      request.setAttribute(admitted, true);
      reporter.exempt(request);
      chain.doFilter(request, response);
    } else if (dispatch != DispatcherType.REQUEST) {
      reporter.unreadable(request, UnreadableRequest.FORWARDED);
      if (reporter.reportOnly()) {
        chain.doFilter(request, response);
      } else {
        Responses.send(UnreadableRequest.FORWARDED.response(), response);
      }
    } else if (request.getAttribute(keptBody) instanceof RequestBody kept) {
      check(request, kept, response, chain);
    } else {
      RequestBody body = read(request, response);
      try {
        check(body.replay(request, response), body, response, chain);
      } finally {
        body.releaseAfter(request);
      }
    }
  }

  private void check(
      HttpServletRequest request, RequestBody body, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    if (reporter.reportOnly()) {
      report(request, body);
      request.setAttribute(admitted, true);
      chain.doFilter(request, response);
    } else if (body.fault() != null) {
      reject(request, response, body.fault());
    } else if (body.refusal() != null) {
      EarlyResponse.send(responseTo(body.refusal()), request, response);
    } else {
      enforce(request, body, response, chain);
    }
  }

  private void enforce(
      HttpServletRequest request, RequestBody body, HttpServletResponse response, FilterChain chain)
      throws IOException {
    long start = System.nanoTime();
    Request signed = origin.request(request, body.bytes());
    Verdict verdict = verifier.verify(signed, request.getUserPrincipal());
    reporter.verdict(request, signed, verdict, origin, start);
    if (verdict instanceof Verified verified) {
      VerifiedExchange exchange = new VerifiedExchange(verified, response, outcomes, reporter);
      request.setAttribute(admitted, exchange);
      request.setAttribute(Verified.class.getName(), verified);
      exchange.start(request, signed, chain);
    } else {
      Responses.send(responseTo(verdict), response);
    }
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

  private void report(HttpServletRequest request, RequestBody body) {
    if (body.fault() != null) {
      reporter.unreadable(request, body.fault());
      return;
    }
    long start = System.nanoTime();
    Request signed = origin.request(request, body.bytes());
    reporter.verdict(
        request,
        signed,
        verifier.firstFailure(signed, request.getUserPrincipal()).orElse(null),
        origin,
        start);
  }

  /**
   * Report-only mode must not disturb the application, which can get a multipart's parts only from
   * the container.
   */
  private RequestBody read(HttpServletRequest request, HttpServletResponse response) {
    if (reporter.reportOnly() && !hasPermit(request)) {
      return RequestBody.unread(null);
    } else if (reporter.reportOnly()
        && Text.lowerAscii(Objects.toString(request.getContentType())).startsWith("multipart/")) {
      return RequestBody.unread(UnreadableRequest.MULTIPART);
    }
    if (hasPermit(request)
        && origin.paths(request).stream()
            .anyMatch(path -> scope.resemblesOpenRoute(request.getMethod(), path))) {
      return RequestBody.unread(UnreadableRequest.LIKE_AN_OPEN_ROUTE);
    }
    RequestBody body = reader.read(request, response);
    // With no permit, step 1 refuses whatever the body was.
    return body.fault() == UnreadableRequest.DRAINED && !hasPermit(request)
        ? RequestBody.unread(null)
        : body;
  }

  private void reject(
      HttpServletRequest request, HttpServletResponse response, UnreadableRequest fault)
      throws IOException {
    reporter.unreadable(request, fault);
    request.setAttribute(rejected, true);
    EarlyResponse.send(fault.response(), request, response);
  }

  private boolean needsPermit(HttpServletRequest request) {
    return origin.paths(request).stream()
        .anyMatch(path -> scope.needsPermit(path, () -> origin.request(request, new byte[0])));
  }

  private boolean isExempt(HttpServletRequest request) {
    Principal principal = request.getUserPrincipal();
    return principal != null && !hasPermit(request) && exempt.test(principal);
  }

  private static boolean hasPermit(HttpServletRequest request) {
    return PublicOrigin.innermost(request).getHeader(Binding.PERMIT) != null;
  }
}
