package dev.boundpermit.verifier.internal.http;

import dev.boundpermit.core.internal.text.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The field in which a caller lists the compressions that it can undo, RFC 9110 section 12.5.3. */
public final class AcceptEncoding {
  /** The field's name. */
  public static final String FIELD = "Accept-Encoding";

  private AcceptEncoding() {}

  /** A caller that sends no such field may in theory take anything, but most then take no gzip. */
  public static boolean takesGzip(List<String> lines) {
    Map<String, Boolean> taken = new HashMap<>();
    for (String element : Text.lowerAscii(String.join(",", lines)).split(",", -1)) {
      String[] parts = element.split(";", 2);
      taken.put(parts[0].strip(), parts.length == 1 || !parts[1].strip().matches("q=0(\\.0*)?"));
    }
    return taken.getOrDefault("gzip", taken.getOrDefault("*", false));
  }
}
