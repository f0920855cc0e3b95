package dev.boundpermit.servlet;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.servlet.ServletOutputStream;
import jakarta.servlet.http.HttpServletResponse;
import jakarta.servlet.http.HttpServletResponseWrapper;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.PrintWriter;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the application's response from being sent until its outcome is stored and confirmed. */
final class HeldResponse extends HttpServletResponseWrapper {
  private final HttpServletResponse real;
  private final VerifiedCall call;
  private final ServletOutputStream buffer;
  private final Map<String, List<String>> earlierFields =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, List<String>> heldFields = new ConcurrentHashMap<>();
  private @Nullable PrintWriter writer;
  private @Nullable String errorMessage;

  HeldResponse(HttpServletResponse real, VerifiedCall call, Consumer<Runnable> asyncThread) {
    super(ForwardResponseWrapper.around(real));
    this.real = real;
    this.call = call;
    this.buffer = new HeldOutputStream(call.responseBody(), asyncThread);
    real.getHeaderNames()
        .forEach(name -> earlierFields.put(name, List.copyOf(real.getHeaders(name))));
  }

  /** Returns all fields, with those that are kept from the container. */
  Map<String, List<String>> fields() {
    Map<String, List<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    for (String name : getHeaderNames()) {
      if (!VerifiedCall.isWithheld(name)) {
        fields.put(name, List.copyOf(getHeaders(name)));
      }
    }
    fields.put("Content-Type", Stream.ofNullable(getContentType()).toList());
    fields.putAll(heldFields);
    return fields;
  }

  /** Returns the message of a {@code sendError}, if there was one, and makes way for its page. */
  Optional<String> takeError() {
    Optional<String> message = Optional.ofNullable(errorMessage);
    errorMessage = null;
    message.ifPresent(unused -> resetBuffer());
    return message;
  }

  @Override
  public ServletOutputStream getOutputStream() {
    return buffer;
  }

  @Override
  public PrintWriter getWriter() throws IOException {
    if (writer == null) {
      String charset = getCharacterEncoding();
      setCharacterEncoding(charset);
      writer = new PrintWriter(new OutputStreamWriter(buffer, charset));
    }
    return writer;
  }

  @Override
  public void flushBuffer() {
    if (writer != null) {
      writer.flush();
    }
  }

  @Override
  public boolean isCommitted() {
    return errorMessage != null;
  }

  @Override
  public void resetBuffer() {
    flushBuffer();
    writer = null;
    call.resetResponseBody();
  }

  /** Keeps the fields that earlier filters had set. */
  @Override
  public void reset() {
    resetBuffer();
    heldFields.clear();
    errorMessage = null;
    real.reset();
    Responses.setFields(earlierFields, real);
  }

  @Override
  public void sendError(int status) {
    sendError(status, null);
  }

  @Override
  public void sendError(int status, @Nullable String message) {
    setStatus(status);
    errorMessage = Objects.toString(message, "");
  }

  @Override
  public void sendRedirect(String location) {
    sendRedirect(location, SC_FOUND, true);
  }

  @Override
  public void sendRedirect(String location, int status) {
    sendRedirect(location, status, true);
  }

  @Override
  public void sendRedirect(String location, boolean clearBuffer) {
    sendRedirect(location, SC_FOUND, clearBuffer);
  }

  @Override
  public void sendRedirect(String location, int status, boolean clearBuffer) {
    if (clearBuffer) {
      resetBuffer();
    }
    setStatus(status);
    setHeader("Location", location);
  }

  @Override
  public void setContentLength(int length) {}

  @Override
  public void setContentLengthLong(long length) {}

  @Override
  public void setHeader(String name, @Nullable String value) {
    if (VerifiedCall.isWithheld(name)) {
      heldFields.put(Text.lowerAscii(name), Stream.ofNullable(value).toList());
    } else {
      super.setHeader(name, value);
    }
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    if (VerifiedCall.isWithheld(name)) {
      heldFields.merge(
          Text.lowerAscii(name),
          Stream.ofNullable(value).toList(),
          (earlier, added) -> Stream.concat(earlier.stream(), added.stream()).toList());
    } else {
      super.addHeader(name, value);
    }
  }

  @Override
  public void setIntHeader(String name, int value) {
    setHeader(name, String.valueOf(value));
  }

  @Override
  public void addIntHeader(String name, int value) {
    addHeader(name, String.valueOf(value));
  }
}
