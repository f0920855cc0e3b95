package dev.boundpermit.verifier.internal.action;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.Gzip;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.nio.ByteBuffer;
import java.util.function.Consumer;
import java.util.regex.Pattern;

/**
 * Reads {@code Content-Type} and {@code Content-Encoding}. The signature does not have to cover
 * them, yet they decide how the application parses the body, so only unambiguous values are
 * accepted.
 */
public final class ContentFields {
  private static final String TYPE = "Content-Type";
  private static final String JSON = "application/json";
  private static final String FORM = "application/x-www-form-urlencoded";
  private static final Pattern JSON_SUFFIX =
      Pattern.compile("application/[a-z0-9!#$&^_.+-]+\\+json");

  // No comma, quote or escape in a value: a careless parser could find a second type after it.
  private static final Pattern PARAMETER =
      Pattern.compile("[a-z0-9!#$%&'*+.^_`|~-]+=(\"?)[ -~&&[^\"\\\\,]]*\\1");
  private static final Pattern UTF8 = Pattern.compile("charset=(\"?)utf-?8\\1");

  private static final Pattern ANY_TYPE =
      Pattern.compile("[\\w!#$&^.+-]++/[\\w!#$&^.+-]++ *+(;[\\t -~&&[^,]]*+)?");

  private ContentFields() {}

  /** Returns the body as the application will see it. */
  public static byte[] decoded(Request request, byte[] body, int maxBytes) {
    String encoding = lowered(request, "Content-Encoding", "identity");
    return switch (encoding) {
      case "identity" -> body;
      case "gzip" -> Gzip.inflate(body, maxBytes);
      default ->
          throw new FormatException(
              "the Content-Encoding " + quote(encoding) + " is neither gzip nor identity");
    };
  }

  /**
   * Shows the body that {@link #decoded} would read, in parts, without holding it. Never throws.
   */
  public static void scanDecoded(
      Request request, byte[] body, int maxBytes, Consumer<ByteBuffer> parts) {
    if (lowered(request, "Content-Encoding", "identity").equals("gzip")) {
      Gzip.scan(body, maxBytes, parts);
    } else {
      parts.accept(ByteBuffer.wrap(body));
    }
  }

  public static void requireOneType(Request request) {
    if (request.headers(TYPE).size() > 1) {
      throw new FormatException("Content-Type is repeated");
    }
  }

  /** Returns the media type of a JSON body, in lower case and without parameters. */
  public static String jsonType(Request request) {
    String type = lowered(request, TYPE, JSON);
    return type.equals(JSON) ? JSON : requireJsonType(utf8Type(type));
  }

  /** Returns a media type in lower case, if it is one of JSON's. */
  public static String requireJsonType(String name) {
    String type = Text.lowerAscii(name);
    boolean isJson = type.equals(JSON) || JSON_SUFFIX.matcher(type).matches();
    // Some frameworks look for the form type anywhere in the field.
    if (!isJson || type.contains("x-www-form-urlencoded")) {
      throw new FormatException("the Content-Type " + quote(type) + " is not JSON");
    }
    return type;
  }

  /** Returns the {@code Content-Type} as sent, for a body that enters the action as bytes. */
  public static String typeOfBytes(Request request) {
    if (!lowered(request, "Content-Encoding", "identity").equals("identity")) {
      throw new FormatException(
          "the type takes its body as bytes, which may have no Content-Encoding");
    } else if (request.headers(TYPE).isEmpty()) {
      throw new FormatException(
          "the body has no Content-Type, so a server may read it as a form; send one, such as"
              + " application/octet-stream");
    }
    String sent = Binding.field(request, TYPE);
    String lower = Text.lowerAscii(sent);
    if (lower.contains("urlencoded")) {
      throw new FormatException("the type takes its body as bytes, and a form needs body: form");
    } else if (!ANY_TYPE.matcher(sent).matches()
        || (lower.contains("multipart") && !Multipart.isMultipart(sent))) {
      throw new FormatException("the Content-Type " + quote(sent) + " is not one plain media type");
    }
    return sent;
  }

  public static void requireForm(Request request) {
    if (!utf8Type(lowered(request, TYPE, "")).equals(FORM)) {
      throw new FormatException("the Content-Type is not " + FORM);
    }
  }

  private static String utf8Type(String field) {
    String[] parts = field.split(";", -1);
    for (int i = 1; i < parts.length; i++) {
      String text = Text.trimSpaces(parts[i]);
      if (!text.isEmpty()) {
        requireHarmless(text);
      }
    }
    return Text.trimSpaces(parts[0]);
  }

  private static void requireHarmless(String text) {
    if (!PARAMETER.matcher(text).matches() || text.contains(FORM)) {
      throw new FormatException("the Content-Type's parameter " + quote(text) + " is malformed");
    }
    // The word counts anywhere: some parsers read charset*, and others search the whole field.
    if (text.contains("charset") && !UTF8.matcher(text).matches()) {
      throw new FormatException("the Content-Type names a charset other than UTF-8");
    }
  }

  private static String lowered(Request request, String name, String ifAbsent) {
    return request.headers(name).isEmpty()
        ? ifAbsent
        : Text.lowerAscii(Binding.field(request, name));
  }
}
