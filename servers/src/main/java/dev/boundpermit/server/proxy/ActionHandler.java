package dev.boundpermit.server.proxy;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.verifier.http.Admission;
import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.IncomingBody;
import dev.boundpermit.verifier.http.PermitGate;
import dev.boundpermit.verifier.http.VerifiedCall;
import dev.boundpermit.verifier.store.Outcome;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.eclipse.jetty.http.MetaData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Takes a request whose body is in memory to the gate. It sends a verified one to the service, at
 * most once, and has the gate store and confirm the answer. One thread does all of that.
 */
final class ActionHandler extends Handler.Abstract {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");

  private final PermitGate gate;
  private final Upstream upstream;

  ActionHandler(PermitGate gate, Upstream upstream) {
    this.gate = gate;
    this.upstream = upstream;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) {
    ProxiedRequest proxied = ProxiedRequest.of(request);
    Admission admission = admit(proxied, request);
    GateResponse answer;
    try {
      answer =
          admission instanceof VerifiedCall call
              ? carryOut(call, proxied, request)
              : ((Admission.Answered) admission).response();
    } catch (RuntimeException | Error e) {
      admission.close();
      throw e;
    }
    GateResponses.send(answer, admission, response, done);
    return true;
  }

  private Admission admit(ProxiedRequest proxied, Request request) {
    IncomingBody body = gate.bodyOf(proxied);
    try {
      for (boolean isWanted = body.start(); isWanted; ) {
        Content.Chunk chunk = request.read();
        isWanted = body.add(chunk.getByteBuffer()) && !chunk.isLast();
        chunk.release();
      }
      body.end();
      return gate.decide(proxied, body);
    } catch (RuntimeException | Error e) {
      body.close();
      throw e;
    }
  }

  private GateResponse carryOut(VerifiedCall call, ProxiedRequest proxied, Request request) {
    ActionExchange exchange = upstream.newExchange(getServer().getScheduler());
    try {
      MetaData.Response head =
          exchange.send(
              ForwardedAction.of(call, request, proxied.forwarding(), upstream.url()),
              call.responseBody());
      Map<String, List<String>> fields = new LinkedHashMap<>();
      ProxyFields.down(
          head.getHttpFields(),
          upstream.url(),
          proxied.forwarding(),
          field ->
              fields
                  .computeIfAbsent(field.getName(), name -> new ArrayList<>(1))
                  .add(field.getValue()));
      return call.conclude(head.getStatus(), fields);
    } catch (IOException | TimeoutException e) {
      boolean mayHaveArrived = exchange.mayHaveArrived();
      ProxyProblem problem = ProxyProblem.ofUpstream(e, mayHaveArrived, proxied.log());
      proxied.log().reason(problem.reason());
      LOG.log(
          System.Logger.Level.WARNING,
          "permit %s: %s The cause: %s%s"
              .formatted(
                  quote(call.verified().permit().id()),
                  problem.detail(),
                  ProxyProblem.describe(e),
                  e instanceof SSLHandshakeException
                      ? ". Check the service's certificate, and --upstream-ca."
                      : ""));
      Outcome outcome = mayHaveArrived ? Outcome.EFFECT_UNKNOWN : Outcome.NOTHING_DONE;
      return call.conclude(problem.toResponse().withHeader(VerifiedCall.OUTCOME, outcome.code()));
    } catch (RuntimeException | Error e) {
      return call.fail(e);
    }
  }
}
