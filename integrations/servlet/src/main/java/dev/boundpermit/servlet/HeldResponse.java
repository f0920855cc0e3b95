package dev.boundpermit.servlet;

import dev.boundpermit.core.internal.jws.ConfirmationFormat;
import dev.boundpermit.core.internal.text.Text;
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
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the application's response from being sent until its outcome is stored and confirmed. */
final class HeldResponse extends HttpServletResponseWrapper {
  /** Fields that are for the filter, or that it writes itself. */
  private static final Set<String> HELD =
      Stream.of(
              PermitFilter.ACTION_ID,
              PermitFilter.OUTCOME,
              ConfirmationFormat.FIELD,
              "Content-Length",
              "Transfer-Encoding")
          .map(Text::lowerAscii)
          .collect(Collectors.toUnmodifiableSet());

  private final HttpServletResponse real;
  private final ResponseBuffer buffer;
  private final Map<String, List<String>> earlierFields =
      new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, String> heldFields = new ConcurrentHashMap<>();
  private @Nullable PrintWriter writer;
  private @Nullable String errorMessage;

  HeldResponse(HttpServletResponse real, ResponseBuffer buffer) {
    super(ForwardResponseWrapper.around(real));
    this.real = real;
    this.buffer = buffer;
    real.getHeaderNames()
        .forEach(name -> earlierFields.put(name, List.copyOf(real.getHeaders(name))));
  }

  /** Returns what the application said in one of the filter's fields; empty if it said nothing. */
  String held(String name) {
    return heldFields.getOrDefault(Text.lowerAscii(name), "");
  }

  /** Returns the message of a {@code sendError}, if there was one, and makes way for its page. */
  Optional<String> takeError() {
    Optional<String> message = Optional.ofNullable(errorMessage);
    errorMessage = null;
    message.ifPresent(unused -> resetBuffer());
    return message;
  }

  /** Ends the writing, and returns the start of the body. */
  byte[] seal() {
    flushBuffer();
    return buffer.seal();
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
    buffer.clear();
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
    if (!hold(name, value)) {
      super.setHeader(name, value);
    }
  }

  @Override
  public void addHeader(String name, @Nullable String value) {
    // Two outcomes that disagree make one that is none of the three.
    String earlier = held(name);
    if (!hold(name, earlier.isEmpty() || earlier.equals(value) ? value : earlier + ", " + value)) {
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

  private boolean hold(String name, @Nullable String value) {
    String lowered = Text.lowerAscii(name);
    if (HELD.contains(lowered)) {
      heldFields.put(lowered, Objects.toString(value, ""));
    }
    return HELD.contains(lowered);
  }
}
