package dev.boundpermit.server.studio.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.PercentDecoding;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.MultiPart;
import org.eclipse.jetty.http.MultiPartConfig;
import org.eclipse.jetty.http.MultiPartFormData;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.jspecify.annotations.Nullable;

/**
 * What a form has sent.
 *
 * @param upload the one file that it may have
 */
record FormBody(Map<String, String> values, @Nullable ByteBuffer upload) {
  static final FormBody EMPTY = new FormBody(Map.of(), null);

  private static final int MOST_FIELDS = 5000;
  private static final int MOST_PARTS = 10;

  static FormBody read(Request request) throws IOException {
    String type = Objects.toString(request.getHeaders().get(HttpHeader.CONTENT_TYPE), "");
    if (!Text.lowerAscii(type).startsWith("multipart/form-data")) {
      return new FormBody(pairs(Content.Source.asString(request, UTF_8)), null);
    }
    // The body is in memory already, so no part goes to a file.
    MultiPartConfig limits =
        new MultiPartConfig.Builder()
            .maxParts(MOST_PARTS)
            .maxSize(-1)
            .maxPartSize(-1)
            .maxMemoryPartSize(-1)
            .build();
    Map<String, String> values = new LinkedHashMap<>();
    ByteBuffer upload = null;
    try (MultiPartFormData.Parts parts =
        MultiPartFormData.getParts(request, request, type, limits)) {
      for (MultiPart.Part part : parts) {
        if (part.getFileName() == null) {
          values.put(Objects.toString(part.getName(), ""), part.getContentAsString(UTF_8));
        } else if (!part.getFileName().isEmpty()) {
          upload = Content.Source.asByteBuffer(part.getContentSource());
        }
      }
    } catch (RuntimeException e) {
      throw new FormatException("the form's parts cannot be read", e);
    }
    return new FormBody(values, upload);
  }

  /** A browser sends every line break of a text area as CRLF. */
  static Map<String, String> pairs(String encoded) {
    if (encoded.chars().filter(c -> c == '&').count() >= MOST_FIELDS) {
      throw new FormatException("a form has at most " + MOST_FIELDS + " fields");
    }
    Map<String, String> values = new LinkedHashMap<>();
    PercentDecoding.pairs(encoded)
        .forEach(pair -> values.put(pair.getKey(), pair.getValue().replace("\r\n", "\n")));
    return values;
  }
}
