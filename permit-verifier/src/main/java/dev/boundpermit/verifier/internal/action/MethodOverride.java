package dev.boundpermit.verifier.internal.action;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.internal.text.TwinNames;
import java.util.Set;
import java.util.regex.Pattern;

/** The ways in which frameworks let a request name another method than the one that was signed. */
public final class MethodOverride {
  /** CGI-style servers read any of it in a field's name as a hyphen. */
  private static final Pattern PUNCTUATION = Pattern.compile("\\p{Punct}");

  private static final Set<String> FIELDS =
      Set.of("x-http-method-override", "x-http-method", "x-method-override");

  private MethodOverride() {}

  public static void refuseFields(Request request) {
    for (String name : request.headerNames()) {
      if (FIELDS.contains(PUNCTUATION.matcher(name).replaceAll("-"))) {
        throw new FormatException("the field " + name + " could change the method");
      }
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
