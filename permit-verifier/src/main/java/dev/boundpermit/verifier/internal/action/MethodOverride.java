package dev.boundpermit.verifier.internal.action;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** The ways in which frameworks let a request name another method than the one that was signed. */
public final class MethodOverride {
  /** The name as a JSON member, in every way that JSON can spell it. */
  private static final Pattern IN_JSON =
      Pattern.compile(
          "_method"
              .chars()
              .mapToObj(c -> "(?:" + (char) c + "|\\\\u(?i:00" + Integer.toHexString(c) + "))")
              .collect(Collectors.joining("", "\"", "\"\\s*+:")));

  private static final Set<String> FIELDS =
      Set.of("x-http-method-override", "x-http-method", "x-method-override");

  private MethodOverride() {}

  public static void refuseFields(Request request) {
    for (String name : request.headerNames()) {
      if (isField(name)) {
        throw new FormatException("the field " + name + " could change the method");
      }
    }
  }

  static boolean isField(String name) {
    return name.startsWith("x") && FIELDS.contains(ListedHeaders.hyphenated(name));
  }

  /** For JSON that is not parsed here, and that need not be strict. */
  public static void refuseInJson(byte[] json) {
    if (IN_JSON.matcher(new String(json, ISO_8859_1)).find()) {
      refuseParameter("_method");
    }
  }

  /** Laravel reads this name from a JSON body too, and PHP reads {@code .method} as it. */
  public static void refuseParameter(String name) {
    String folded = TwinNames.foldLetters(name).stripLeading();
    if (folded.equals("_method") || folded.equals(".method")) {
      throw new FormatException("the parameter " + Text.quote(name) + " could change the method");
    }
  }
}
