package dev.boundpermit.server.agent;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.ApiCall;
import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.Requester;
import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.server.log.RequestLogEntry;
import java.io.IOException;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.EofException;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Blocker;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.component.Graceful;
import org.jspecify.annotations.Nullable;

/** Runs one call for each request, on that request's thread. */
final class SidecarHandler extends Handler.Abstract implements Graceful {
  private final Agent agent;
  private final CallReader reader;
  private final String upstream;
  private final Semaphore calls = new Semaphore(SidecarServer.MOST_CALLS);
  private volatile boolean isShutdown;

  SidecarHandler(Agent agent, CallReader reader, URI upstream) {
    this.agent = agent;
    this.reader = reader;
    this.upstream = FetchUrls.folder(upstream);
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws Exception {
    if (!calls.tryAcquire()) {
      new SidecarProblem(429, "busy", "The sidecar is running too many calls. Send this one again.")
          .send(request, response, done);
      return true;
    }
    try {
      ApiCall call = reader.read(request);
      // The routine has time limits of its own, and a wait for a person is longer than Jetty's.
      request.addIdleTimeoutListener(timeout -> false);
      Client client = new Client(request, response);
      agent.send(call, client);
      if (client.failure == null) {
        done.succeeded();
      } else {
        done.failed(client.failure);
      }
    } catch (SidecarProblem problem) {
      problem.send(request, response, done);
    } finally {
      calls.release();
    }
    return true;
  }

  @Override
  public CompletableFuture<Void> shutdown() {
    isShutdown = true;
    return CompletableFuture.allOf();
  }

  @Override
  public boolean isShutdown() {
    return isShutdown;
  }

  /** The agent's end of one request. */
  private final class Client implements Requester {
    private final Request request;
    private final Response response;
    private @Nullable IOException failure;

    Client(Request request, Response response) {
      this.request = request;
      this.response = response;
    }

    @Override
    public boolean isWaiting() {
      return !isShutdown && isConnected();
    }

    /** Only a read shows that the other side has hung up. The first write after that succeeds. */
    private boolean isConnected() {
      try {
        int read =
            request
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint()
                .fill(BufferUtil.allocate(1));
        if (read > 0) {
          // That byte began a pipelined request, which the client must now send again.
          response.getHeaders().put(HttpHeader.CONNECTION, "close");
        }
        return read >= 0;
      } catch (IOException gone) {
        return false;
      }
    }

    @Override
    public boolean deliver(Outcome outcome) {
      RequestLogEntry log = RequestLogEntry.of(request);
      log.outcome(outcome.kind().code())
          .reason(outcome.reason())
          .detail("call_id", outcome.callId());
      boolean wasConnected = isConnected();
      String own =
          request.getHttpURI().getScheme() + "://" + request.getHeaders().get("Host") + '/';
      try (Blocker.Callback written = Blocker.callback()) {
        OutcomeResponses.write(OutcomeResponses.of(outcome, upstream, own), response, written);
        written.block();
        return wasConnected;
      } catch (IOException e) {
        failure = new EofException(e);
        return false;
      }
    }
  }
}
