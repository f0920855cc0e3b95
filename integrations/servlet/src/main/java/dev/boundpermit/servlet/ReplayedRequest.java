package dev.boundpermit.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.internal.action.Multipart;
import jakarta.servlet.AsyncContext;
import jakarta.servlet.ServletInputStream;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.Collections;
import java.util.Enumeration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A request whose body we have read, and which anyone after us can read again, as bytes or as form
 * parameters.
 */
class ReplayedRequest extends HttpServletRequestWrapper {
  /** For a form past the body limit, which only report-only mode lets through. */
  private static final int MAX_FORM_BYTES = 16 * 1024 * 1024;

  private final HttpServletResponse response;
  private final Supplier<InputStream> bytes;
  private final boolean whole;
  private @Nullable ServletInputStream stream;
  private @Nullable BufferedReader reader;
  private @Nullable String form;

  /**
   * @param whole false if more of the body is still in the container's stream
   */
  ReplayedRequest(
      HttpServletRequest request,
      HttpServletResponse response,
      Supplier<InputStream> bytes,
      boolean whole) {
    super(request);
    this.response = response;
    this.bytes = bytes;
    this.whole = whole;
  }

  @Override
  public ServletInputStream getInputStream() throws IOException {
    if (stream == null) {
      stream = new ReplayedStream(bytes.get(), whole ? null : super.getInputStream(), this);
    }
    return stream;
  }

  @Override
  public BufferedReader getReader() throws IOException {
    if (reader == null) {
      reader = new BufferedReader(new InputStreamReader(getInputStream(), charset()));
    }
    return reader;
  }

  @Override
  public AsyncContext startAsync() {
    return startAsync(this, response);
  }

  @Override
  public Map<String, String[]> getParameterMap() {
    Map<String, String[]> parameters = queryParameters();
    addBodyParameters(parameters);
    return Collections.unmodifiableMap(parameters);
  }

  void addBodyParameters(Map<String, String[]> parameters) {
    if (readsForm()
        && Text.lowerAscii(Objects.toString(getContentType()))
            .startsWith("application/x-www-form-urlencoded")) {
      addPairs(form(), charset(), parameters);
    }
  }

  @Override
  public @Nullable String getParameter(String name) {
    String[] values = getParameterValues(name);
    return values == null ? null : values[0];
  }

  @Override
  public String @Nullable [] getParameterValues(String name) {
    return getParameterMap().get(name);
  }

  @Override
  public Enumeration<String> getParameterNames() {
    return Collections.enumeration(getParameterMap().keySet());
  }

  /**
   * The container no longer finds a form, since its stream was taken. Jetty would still try to read
   * the parts of a multipart body from that stream, and fail.
   */
  Map<String, String[]> queryParameters() {
    if (!Multipart.isMultipart(Objects.toString(getContentType(), ""))) {
      return new LinkedHashMap<>(super.getParameterMap());
    }
    Map<String, String[]> found = new LinkedHashMap<>();
    addPairs(Objects.toString(getQueryString(), ""), UTF_8, found);
    return found;
  }

  boolean readsForm() {
    return getMethod().equals("POST");
  }

  static void addPairs(String text, Charset charset, Map<String, String[]> parameters) {
    for (Map.Entry<String, String> pair : PercentDecoding.lenientPairs(text, charset)) {
      add(pair.getKey(), pair.getValue(), parameters);
    }
  }

  static void add(String name, String value, Map<String, String[]> parameters) {
    parameters.merge(
        name,
        new String[] {value},
        (old, added) -> Stream.concat(Stream.of(old), Stream.of(added)).toArray(String[]::new));
  }

  private String form() {
    if (form == null) {
      try {
        form =
            new String(
                whole ? bytes.get().readAllBytes() : getInputStream().readNBytes(MAX_FORM_BYTES),
                charset());
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    return form;
  }

  private Charset charset() {
    return Charset.forName(Objects.toString(getCharacterEncoding(), "ISO-8859-1"));
  }
}
