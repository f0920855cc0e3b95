package dev.boundpermit.servlet;

import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.IncomingBody;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.servlet.DispatcherType;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Takes each dispatch of a request to the gate, and does what the gate says. */
final class RequestAdmission {
  private final PermitGate gate;
  private final @Nullable String errorPath;

  // This attribute belongs to this filter alone, so that what another one admitted is still checked
  // here.
  private final String admitted = RequestAdmission.class.getName() + '.' + UUID.randomUUID();
  private final String rejected = admitted + ".rejected";
  private final String keptBody = admitted + ".body";

  RequestAdmission(PermitGate gate, @Nullable String errorPath) {
    this.gate = gate;
    this.errorPath = errorPath;
  }

  void keepBody(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    IncomingServletRequest incoming = new IncomingServletRequest(request);
    if (request.getDispatcherType() != DispatcherType.REQUEST
        || !incoming.hasPermit()
        || !gate.needsPermit(incoming)) {
      chain.doFilter(request, response);
      return;
    }
    IncomingBody body = read(incoming, response);
    try {
      if (body.isCutShort() && !gate.isReportOnly()) {
        check(incoming, request, body, response, chain);
      } else {
        request.setAttribute(keptBody, body);
        chain.doFilter(replay(body, request, response), response);
      }
    } finally {
      BodyRelease.after(request, body);
    }
  }

  void handle(HttpServletRequest request, HttpServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    DispatcherType dispatch = request.getDispatcherType();
    Object earlier = request.getAttribute(admitted);
    IncomingServletRequest incoming = new IncomingServletRequest(request);
    if (request.getAttribute(rejected) != null && dispatch == DispatcherType.INCLUDE) {
      // When a read fails after our answer has gone, Tomcat tries to append its error page.
      return;
    } else if (earlier instanceof VerifiedExchange exchange) {
      exchange.dispatchAgain(request, response, chain);
    } else if (earlier != null || dispatch == DispatcherType.ERROR || !gate.needsPermit(incoming)) {
      chain.doFilter(request, response);
    } else if (gate.admitsAsExempt(incoming)) {
      request.setAttribute(admitted, true);
      chain.doFilter(request, response);
    } else if (dispatch != DispatcherType.REQUEST) {
      Optional<GateResponse> refusal = gate.refuseForwarded(incoming);
      if (refusal.isPresent()) {
        Responses.send(refusal.get(), response);
      } else {
        chain.doFilter(request, response);
      }
    } else if (request.getAttribute(keptBody) instanceof IncomingBody kept) {
      check(incoming, request, kept, response, chain);
    } else {
      IncomingBody body = read(incoming, response);
      try {
        check(incoming, replay(body, request, response), body, response, chain);
      } finally {
        BodyRelease.after(request, body);
      }
    }
  }

  private void check(
      IncomingRequest incoming,
      HttpServletRequest request,
      IncomingBody body,
      HttpServletResponse response,
      FilterChain chain)
      throws IOException, ServletException {
    Admission admission = gate.decide(incoming, body);
    if (admission instanceof VerifiedCall call) {
      VerifiedExchange exchange = new VerifiedExchange(call, response, errorPath);
      request.setAttribute(admitted, exchange);
      request.setAttribute(VerifiedCall.class.getName(), call);
      request.setAttribute(Verified.class.getName(), call.verified());
      exchange.start(request, chain);
    } else if (admission instanceof Admission.Answered answered && answered.isEarly()) {
      request.setAttribute(rejected, true);
      EarlyResponse.send(answered.response(), request, response);
    } else if (admission instanceof Admission.Answered answered) {
      Responses.send(answered.response(), response);
    } else {
      request.setAttribute(admitted, true);
      chain.doFilter(request, response);
    }
  }

  private IncomingBody read(IncomingServletRequest incoming, HttpServletResponse response) {
    IncomingBody body = gate.bodyOf(incoming);
    body.readFrom(new ServletBodySource(incoming.servletRequest(), response));
    return body;
  }

  /** Returns a request from which the application can read the body as if we had not. */
  private static HttpServletRequest replay(
      IncomingBody body, HttpServletRequest request, HttpServletResponse response) {
    return body.isTaken()
        ? new ReplayedRequest(request, response, body::stream, !body.isCutShort())
        : request;
  }
}
