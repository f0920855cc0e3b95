package dev.boundpermit.rest;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.http.GateResponse;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.ws.rs.container.ContainerResponseContext;
import jakarta.ws.rs.core.GenericType;
import jakarta.ws.rs.core.MultivaluedMap;
import jakarta.ws.rs.core.Response;
import jakarta.ws.rs.ext.WriterInterceptorContext;
import jakarta.ws.rs.sse.SseEventSink;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Sends the gate's response, after concluding the call if there is one. The runtime commits a
 * status and its fields only with the entity's first byte, so both can be changed until then.
 */
final class Responder {
  /**
   * Stands for the gate's body. A runtime gives an error with no entity to the container's page.
   */
  private static final byte[] ENTITY = {};

  private final @Nullable VerifiedCall call;
  private final boolean closesConnection;
  private volatile @Nullable GateResponse decided;
  private volatile @Nullable ContainerResponseContext response;
  private volatile Set<String> applicationsFields = Set.of();
  private volatile boolean isStream;

  private Responder(
      @Nullable VerifiedCall call, @Nullable GateResponse decided, boolean closesConnection) {
    this.call = call;
    this.decided = decided;
    this.closesConnection = closesConnection;
  }

  static Responder concluding(VerifiedCall call) {
    return new Responder(call, null, false);
  }

  static Responder answering(GateResponse answer, boolean closesConnection) {
    return new Responder(null, answer, closesConnection);
  }

  static Response toRest(GateResponse answer) {
    Response.ResponseBuilder response = Response.status(answer.status());
    answer.headers().forEach((name, lines) -> lines.forEach(line -> response.header(name, line)));
    try (InputStream body = answer.openBody()) {
      return response.entity(answer.bodyLength() == 0 ? null : body.readAllBytes()).build();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void beforeFilters(ContainerResponseContext current) {
    if (response != null && decided == null && call != null) {
      // The filter that threw may well throw again, and then this is the last that we hear.
      try (VerifiedCall ending = call) {
        decided =
            ending.fail(new IllegalStateException("a response filter has thrown an exception"));
      }
    }
    response = current;
    applicationsFields = Set.copyOf(current.getHeaders().keySet());
  }

  void afterFilters(ContainerResponseContext current) {
    response = current;
    isStream = false;
    if (decided == null && call != null) {
      isStream = isWrittenLater(current.getEntity());
      if (current.hasEntity() && !isStream) {
        return;
      }
      try (VerifiedCall ending = call) {
        decided =
            isStream
                ? ending.concludeBeforeBody(current.getStatus(), current.getStringHeaders())
                : ending.conclude(current.getStatus(), current.getStringHeaders());
      }
    }
    GateResponse answer = requireNonNull(decided);
    setHead(answer, current);
    if (!isStream) {
      current.setEntity(answer.bodyLength() > 0 || answer.status() >= 400 ? ENTITY : null);
    }
  }

  /** No other interceptor sees a decided response, since it is stored as they have encoded it. */
  void write(WriterInterceptorContext context) throws IOException {
    GateResponse answer = decided;
    if (isStream) {
      context.proceed();
    } else if (answer != null) {
      answer.writeBodyTo(context.getOutputStream());
    } else {
      try (VerifiedCall ending = requireNonNull(call)) {
        ContainerResponseContext current = requireNonNull(response);
        answer = hold(context, ending, current);
        decided = answer;
        setHead(answer, current);
        answer.writeBodyTo(context.getOutputStream());
      }
    }
  }

  private static GateResponse hold(
      WriterInterceptorContext context, VerifiedCall call, ContainerResponseContext response) {
    OutputStream real = context.getOutputStream();
    context.setOutputStream(call.responseBody());
    try {
      context.proceed();
      // An interceptor that compresses writes its last bytes only when its stream is closed.
      context.getOutputStream().close();
      return call.conclude(response.getStatus(), response.getStringHeaders());
    } catch (IOException | RuntimeException | Error e) {
      return call.fail(e);
    } finally {
      context.setOutputStream(real);
    }
  }

  /**
   * Another response keeps what the response filters added, such as CORS fields, unless it
   * describes a body.
   */
  private void setHead(GateResponse answer, ContainerResponseContext to) {
    MultivaluedMap<String, Object> fields = to.getHeaders();
    for (String name : List.copyOf(fields.keySet())) {
      if (answer.isFromApplication()
          || applicationsFields.contains(name)
          || VerifiedCall.isWithheld(name)
          || name.equalsIgnoreCase("Content-Encoding")
          || name.equalsIgnoreCase("Content-Type")) {
        fields.remove(name);
      }
    }
    answer.headers().forEach((name, lines) -> fields.put(name, new ArrayList<>(lines)));
    if (closesConnection) {
      fields.putSingle("Connection", "close");
    }
    if (to.getStatus() != answer.status()) {
      to.setStatus(answer.status());
    }
  }

  /** Tells of server-sent events and of Jersey's chunked output, whose end no provider sees. */
  private static boolean isWrittenLater(@Nullable Object entity) {
    return entity instanceof SseEventSink
        || (entity instanceof GenericType<?> && entity instanceof Closeable);
  }
}
