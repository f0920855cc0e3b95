package dev.boundpermit.server.mcp;

import static dev.boundpermit.server.mcp.wire.RpcException.HEADER_MISMATCH;
import static dev.boundpermit.server.mcp.wire.RpcException.INTERNAL_ERROR;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_PARAMS;
import static dev.boundpermit.server.mcp.wire.RpcException.INVALID_REQUEST;
import static java.util.Objects.requireNonNullElse;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.body.UnreadBody;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.server.mcp.wire.LineReader;
import dev.boundpermit.server.mcp.wire.McpHeaders;
import dev.boundpermit.server.mcp.wire.Message;
import dev.boundpermit.server.mcp.wire.Outline;
import dev.boundpermit.server.mcp.wire.RpcException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/** Answers one HTTP request of a client's. */
final class HttpCall {
  private static final Set<String> PATHS = Set.of("/mcp", "/");
  private static final Set<String> VERSIONS_WITH_SESSIONS =
      Set.of("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25");

  private final HttpEndpoint endpoint;
  private final HttpSessions sessions;
  private final Request request;
  private final Response response;
  private final Callback done;
  private final HttpFields fields;

  HttpCall(HttpEndpoint endpoint, Request request, Response response, Callback done) {
    this.endpoint = endpoint;
    sessions = endpoint.sessions;
    this.request = request;
    this.response = response;
    this.done = done;
    fields = request.getHeaders();
    response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
  }

  /** Answers a request whose body need not be read, and tells whether it was one. */
  boolean refuseByHead() {
    Optional<HttpAccess.Refusal> refusal = endpoint.access.refusal(request).or(this::fault);
    refusal.ifPresent(
        why -> {
          if (why.status() == 401) {
            response.getHeaders().put(HttpHeader.WWW_AUTHENTICATE, "Bearer");
          } else if (why.status() == 405) {
            response.getHeaders().put(HttpHeader.ALLOW, "POST, GET, DELETE");
          }
          UnreadBody.closeAfter(request, response);
          refuse(why.status(), new RpcException(INVALID_REQUEST, why.reason()), null);
        });
    return refusal.isPresent();
  }

  void route() throws IOException {
    RequestLogEntry.of(request).route("/mcp");
    if (request.getMethod().equals("POST")) {
      post(BufferUtil.toArray(Content.Source.asByteBuffer(request)));
    } else if (request.getMethod().equals("GET")) {
      inSession(null, entry -> stream(null, false, true, entry::listenOn));
    } else {
      inSession(null, this::delete);
    }
  }

  private Optional<HttpAccess.Refusal> fault() {
    String method = request.getMethod();
    String type = requireNonNullElse(fields.get(HttpHeader.CONTENT_TYPE), "");
    HttpAccess.Refusal refusal = null;
    if (!PATHS.contains(Request.getPathInContext(request))) {
      refusal = new HttpAccess.Refusal(404, "the gateway's path is /mcp");
    } else if (!Set.of("POST", "GET", "DELETE").contains(method)) {
      refusal = new HttpAccess.Refusal(405, "use POST, GET or DELETE");
    } else if (method.equals("POST") && !type.matches("(?i)application/json *(;.*)?")) {
      refusal = new HttpAccess.Refusal(415, "the body must be " + McpHeaders.JSON);
    } else if (method.equals("GET") && !HttpStream.acceptsEvents(request)) {
      refusal = new HttpAccess.Refusal(406, "a GET must accept " + McpHeaders.EVENT_STREAM);
    } else if (request.getLength() > endpoint.maxBytes) {
      refusal = new HttpAccess.Refusal(413, LineReader.tooLarge(endpoint.maxBytes).reason());
    }
    return Optional.ofNullable(refusal);
  }

  private void post(byte[] body) {
    Message message;
    try {
      message = Message.parse(body);
      McpHeaders.check(message, fields);
      checkVersion(message);
    } catch (RpcException e) {
      refuse(400, e, Outline.of(body).requestId());
      return;
    }
    RequestLogEntry.of(request).detail("mcp_method", Text.shorten(message.method()));
    try {
      if (!message.isRequest()) {
        accept(message);
      } else if (message.isStateless()) {
        using(sessions.shared(), entry -> answer(entry, message));
      } else if (message.method().equals("initialize")) {
        using(sessions.create(), entry -> initialize(entry, message));
      } else {
        inSession(message.id(), entry -> answer(entry, message));
      }
    } catch (IOException e) {
      endpoint.gateway.warnOnce(String.valueOf(e.getMessage()));
      refuse(503, new RpcException(INTERNAL_ERROR, String.valueOf(e.getMessage())), message.id());
    }
  }

  private void checkVersion(Message message) {
    if (message.isRequest() && message.isStateless()) {
      if (!(message.meta().get(Message.CAPABILITIES) instanceof Map)) {
        throw new RpcException(INVALID_PARAMS, "_meta lacks " + Message.CAPABILITIES);
      }
    } else if (message.isRequest() && !message.method().equals("initialize") && claimsNoSession()) {
      throw new RpcException(
          HEADER_MISMATCH, "under this " + McpHeaders.VERSION + ", _meta needs " + Message.VERSION);
    }
  }

  private boolean claimsNoSession() {
    return !VERSIONS_WITH_SESSIONS.containsAll(fields.getValuesList(McpHeaders.VERSION));
  }

  private void accept(Message message) {
    if (claimsNoSession() && message.method().startsWith("notifications/")) {
      // The stateless protocol has no notification over HTTP that means anything.
      finish(202);
      return;
    }
    inSession(
        null,
        entry -> {
          try {
            entry.session.accept(message);
            finish(202);
          } catch (RpcException e) {
            refuse(400, e, null);
          }
        });
  }

  private void initialize(HttpSessions.Entry entry, Message message) {
    response.getHeaders().put(McpHeaders.SESSION, entry.id);
    answer(entry, message);
  }

  private void answer(HttpSessions.Entry entry, Message message) {
    stream(
        message.id(),
        message.isStateless(),
        false,
        stream -> {
          ClientRequest asked = new ClientRequest(message, stream);
          if (message.isStateless()) {
            // With no session, closing the stream is how a client cancels.
            stream.onBreak(asked::cancel);
          }
          entry.session.request(asked);
        });
  }

  private void stream(
      @Nullable Object id, boolean isStateless, boolean atOnce, Consumer<HttpStream> start) {
    if (!endpoint.streams.tryAcquire()) {
      refuse(
          503,
          new RpcException(INTERNAL_ERROR, HttpEndpoint.MOST_STREAMS + " streams are open"),
          id);
      return;
    }
    try {
      HttpStream stream = new HttpStream(request, response, isStateless);
      start.accept(stream);
      stream.serve(atOnce, done);
    } finally {
      endpoint.streams.release();
    }
  }

  private void delete(HttpSessions.Entry entry) {
    sessions.end(entry);
    finish(200);
  }

  private void inSession(@Nullable Object id, Consumer<HttpSessions.Entry> work) {
    String named = fields.get(McpHeaders.SESSION);
    Optional<HttpSessions.Entry> found = Optional.ofNullable(named).flatMap(sessions::find);
    if (found.isPresent()) {
      using(found.get(), work);
    } else if (named == null) {
      refuse(400, new RpcException(INVALID_REQUEST, McpHeaders.SESSION + " is missing"), id);
    } else {
      refuse(404, new RpcException(INVALID_REQUEST, "the session has ended"), id);
    }
  }

  private void using(HttpSessions.Entry entry, Consumer<HttpSessions.Entry> work) {
    try {
      work.accept(entry);
    } finally {
      sessions.release(entry);
    }
  }

  private void refuse(int status, RpcException why, @Nullable Object id) {
    response.setStatus(status);
    response.getHeaders().put(HttpHeader.CONTENT_TYPE, McpHeaders.JSON);
    response.write(true, ByteBuffer.wrap(why.answerTo(id).toLine()), done);
  }

  private void finish(int status) {
    response.setStatus(status);
    done.succeeded();
  }
}
