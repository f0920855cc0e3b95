package dev.boundpermit.example;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import com.sun.net.httpserver.HttpsExchange;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.Response;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.IncomingRequest;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import java.io.IOException;
import java.io.InputStream;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Puts a gate in front of an application on the JDK's HTTP server. */
public final class PermitHandler implements HttpHandler {
  /** The application. It must take the body and the header fields from these arguments. */
  public interface Application {
    Response handle(Request head, InputStream body, Optional<Verified> verified) throws IOException;
  }

  private final PermitGate gate;
  private final Application application;

  public PermitHandler(PermitGate gate, Application application) {
    this.gate = gate;
    this.application = application;
  }

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    Request head = head(exchange, exchange.getRequestHeaders());
    IncomingRequest request = IncomingRequest.of(head, exchange.getPrincipal());
    try (exchange;
        Admission admission = gate.admit(request, exchange.getRequestBody())) {
      if (admission instanceof VerifiedCall call) {
        send(run(call, exchange), exchange);
      } else if (admission instanceof Admission.Answered answered) {
        send(answered.response(), exchange);
      } else if (admission instanceof Admission.Unchecked unchecked) {
        Response response = application.handle(head, unchecked.body(), Optional.empty());
        send(GateResponse.of(response), exchange);
      }
    }
  }

  private GateResponse run(VerifiedCall call, HttpExchange exchange) {
    Map<String, List<String>> headers = new HashMap<>(exchange.getRequestHeaders());
    call.request().replaceHeadersIn(headers);
    Optional<Verified> verified = Optional.of(call.verified());
    try {
      return call.conclude(
          application.handle(head(exchange, headers), call.request().body(), verified));
    } catch (IOException | RuntimeException e) {
      return call.fail(e);
    }
  }

  private static Request head(HttpExchange exchange, Map<String, List<String>> headers) {
    String host = Objects.toString(exchange.getRequestHeaders().getFirst("Host"), "");
    return Request.builder(exchange.getRequestMethod(), host, exchange.getRequestURI().toString())
        .scheme(exchange instanceof HttpsExchange ? "https" : "http")
        .headers(headers)
        .build();
  }

  private static void send(GateResponse response, HttpExchange exchange) throws IOException {
    response.headers().forEach(exchange.getResponseHeaders()::put);
    boolean isEmpty = response.bodyLength() == 0 || exchange.getRequestMethod().equals("HEAD");
    exchange.sendResponseHeaders(response.status(), isEmpty ? -1 : response.bodyLength());
    if (!isEmpty) {
      response.writeBodyTo(exchange.getResponseBody());
    }
  }
}
