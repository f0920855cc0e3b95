package dev.boundpermit.core;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.text.Text;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * An HTTP request as it arrived: nothing decoded, normalized or rebuilt. Immutable.
 *
 * <p>Any text is accepted here. Judging it is the verifier's job, which never throws.
 */
public final class Request {
  private final String method;
  private final String scheme;
  private final String authority;
  private final String target;
  private final HeaderLines headers;
  private final byte[] body;

  private Request(
      String method,
      String scheme,
      String authority,
      String target,
      HeaderLines headers,
      byte[] body) {
    this.method = method;
    this.scheme = scheme;
    this.authority = authority;
    this.target = target;
    this.headers = headers;
    this.body = body;
  }

  /**
   * Starts a request.
   *
   * @param method such as {@code POST}; letter case counts
   * @param authority the host and port that the caller addressed. Behind a proxy that is the public
   *     name, not the one in the forwarded request
   * @param target the raw path and query, such as {@code /v1/transfers?memo=a%20b}
   */
  public static Builder builder(String method, String authority, String target) {
    return new Builder(method, authority, target);
  }

  /** Returns the method. */
  public String method() {
    return method;
  }

  /** Returns the scheme, in lower case. */
  public String scheme() {
    return scheme;
  }

  /** Returns the host and port, as given. */
  public String authority() {
    return authority;
  }

  /** Returns the raw path and query. */
  public String target() {
    return target;
  }

  /** Returns the raw path. */
  public String path() {
    int mark = target.indexOf('?');
    return mark < 0 ? target : target.substring(0, mark);
  }

  /** Returns the raw query without its question mark; empty if there is none. */
  public String query() {
    int mark = target.indexOf('?');
    return mark < 0 ? "" : target.substring(mark + 1);
  }

  /** Returns the names of the header fields, in lower case. */
  public Set<String> headerNames() {
    return Collections.unmodifiableSet(headers);
  }

  /** Returns the value of each line with this name, in any letter case, in the order received. */
  public List<String> headers(String name) {
    return headers.of(name);
  }

  /** Returns a copy of the body, still compressed if it was sent so. */
  public byte[] body() {
    return body.clone();
  }

  /** Returns this request with a copy of another body. */
  public Request withBody(byte[] other) {
    return new Request(method, scheme, authority, target, headers, other.clone());
  }

  /** Returns the body's length in bytes. */
  public int bodyLength() {
    return body.length;
  }

  /** Leaves out the query, the fields and the body, which do not belong in a log. */
  @Override
  public String toString() {
    return "Request[" + quote(method + ' ' + path()) + ']';
  }

  /** Collects a request's parts. Not thread-safe. */
  public static final class Builder {
    private final String method;
    private final String authority;
    private final String target;
    private final List<HeaderLines.Field> headers = new ArrayList<>();
    private String scheme = "https";
    private byte[] body = new byte[0];

    private Builder(String method, String authority, String target) {
      this.method = requireNonNull(method, "method");
      this.authority = requireNonNull(authority, "authority");
      this.target = requireNonNull(target, "target");
    }

    /** Sets the scheme that the caller used, which decides the default port. Default: https. */
    @CanIgnoreReturnValue
    public Builder scheme(String scheme) {
      this.scheme = Text.lowerAscii(scheme);
      return this;
    }

    /**
     * Adds one header line. Add every line of the request, repeated ones too: the verifier refuses
     * some for being there. A value has one character for each byte (ISO 8859-1), as Java's servers
     * give it.
     */
    @CanIgnoreReturnValue
    public Builder header(String name, String value) {
      headers.add(new HeaderLines.Field(Text.lowerAscii(name), List.of(Text.trimSpaces(value))));
      return this;
    }

    /** Adds header lines, each as {@link #header} does. */
    @CanIgnoreReturnValue
    public Builder headers(Map<String, ? extends List<String>> lines) {
      lines.forEach((name, values) -> values.forEach(value -> header(name, value)));
      return this;
    }

    /** Sets the body's bytes as sent: unchunked, but not inflated. They are copied. */
    @CanIgnoreReturnValue
    public Builder body(byte[] body) {
      this.body = body.clone();
      return this;
    }

    /** Returns the request. */
    public Request build() {
      return new Request(method, scheme, authority, target, new HeaderLines(headers), body);
    }
  }
}
