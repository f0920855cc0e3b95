package dev.boundpermit.server.proxy;

import dev.boundpermit.server.body.WholeBodyHandler;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.internal.http.CorsPreflight;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.http.UriCompliance;
import org.eclipse.jetty.http.UriCompliance.Violation;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Sends a request that needs a permit to the gate, and any other straight to the service. */
final class PermitRouter extends Handler.AbstractContainer {
  /** Jetty lets every odd path through to here, where it is known whether it needs a permit. */
  static final UriCompliance URIS =
      UriCompliance.UNSAFE.without("proxy", Violation.USER_INFO, Violation.FRAGMENT);

  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final PermitGate gate;
  private final TrustedProxies trusted;
  private final Handler checked;
  private final Handler open;
  private final AtomicBoolean warnedOfUnlistedProxy = new AtomicBoolean();

  PermitRouter(PermitGate gate, TrustedProxies trusted, Handler checked, Handler open) {
    this.gate = gate;
    this.trusted = trusted;
    this.checked = checked;
    this.open = open;
    addBean(open);
    addBean(checked);
  }

  /** Returns who sent a request that has passed the router. */
  static Forwarding forwarding(Request request) {
    return ProxiedRequest.of(request).forwarding();
  }

  @Override
  public List<Handler> getHandlers() {
    return List.of(open, checked);
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) throws Exception {
    Forwarding forwarding = Forwarding.of(request, trusted, gate);
    ProxiedRequest proxied = ProxiedRequest.read(request, forwarding);
    warnOfUnlistedProxy(request, forwarding);
    RequestLogEntry log = proxied.log().client(forwarding.client()).route("protected");
    HttpURI uri = request.getHttpURI();
    String path = Objects.toString(uri.getPath(), "");
    if (request.getMethod().equalsIgnoreCase("CONNECT")) {
      ProxyProblem.CONNECT.refuse(request, response, callback);
    } else if (path.startsWith("/") && !gate.needsPermit(proxied)) {
      log.route("open");
      return open.handle(request, response, callback);
    } else if (!gate.isReportOnly() && isAmbiguous(uri)) {
      ProxyProblem.AMBIGUOUS_PATH.refuse(request, response, callback);
    } else if (!gate.isReportOnly() && isPreflight(proxied)) {
      ProxyProblem.PREFLIGHT.refuse(request, response, callback);
    } else {
      return checked.handle(
          request, response, Callback.from(() -> logRefusedBody(request, log), callback));
    }
    return true;
  }

  /** Only once, since any caller can send these fields. */
  private void warnOfUnlistedProxy(Request request, Forwarding forwarding) {
    if (!forwarding.viaTrustedProxy()
        && (request.getHeaders().contains(HttpHeader.X_FORWARDED_FOR)
            || request.getHeaders().contains(HttpHeader.FORWARDED))
        && !warnedOfUnlistedProxy.getAndSet(true)) {
      LOG.log(
          System.Logger.Level.WARNING,
          "a request from "
              + forwarding.client()
              + " has X-Forwarded-For or Forwarded, which is ignored; if that address is a proxy of yours, list it with --trusted-proxy");
    }
  }

  /** Such a request never reaches the gate, whose ruling is logged otherwise. */
  private static void logRefusedBody(Request request, RequestLogEntry log) {
    if (request.getAttribute(WholeBodyHandler.REFUSAL) instanceof String reason) {
      log.outcome("unchecked").reason(reason);
    }
  }

  /** An action's path may hold a {@code %25}. */
  private static boolean isAmbiguous(HttpURI uri) {
    return uri.getViolations().stream().anyMatch(kind -> kind != Violation.AMBIGUOUS_PATH_ENCODING);
  }

  /** An action whose own method is OPTIONS comes with a permit. */
  private static boolean isPreflight(ProxiedRequest request) {
    return request.head().method().equals("OPTIONS")
        && !request.hasPermit()
        && CorsPreflight.askedMethod(request.head()).isPresent();
  }
}
