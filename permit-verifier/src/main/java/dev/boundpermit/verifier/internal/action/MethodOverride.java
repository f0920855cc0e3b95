package dev.boundpermit.verifier.internal.action;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.Set;

/** The ways in which frameworks let a request name another method than the one that was signed. */
public final class MethodOverride {
  // CGI-style servers do not tell an underscore in a field's name from a hyphen.
  private static final Set<String> FIELDS =
      Set.of("x-http-method-override", "x-http-method", "x-method-override");

  private MethodOverride() {}

  public static void refuseFields(Request request) {

    for (String name : request.headerNames()) {
      if (FIELDS.contains(name.replace('_', '-'))) {
        throw new FormatException("the field " + name + " could change the method");
      }
    }
  }

  public static void refuseParameter(String name) {
    if (Text.lowerAscii(name).equals("_method")) {
      throw new FormatException("the parameter " + name + " could change the method");
    }
  }
}
