package dev.boundpermit.verifier.internal.action;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Reads the header fields that an action type lists, each of which enters the action. */
public final class ListedHeaders {
  private static final Pattern NAME = Pattern.compile("[a-z0-9]++(?:[-_.][a-z0-9]++)*+");

  /** CGI-style servers read any of it in a field's name as a hyphen. */
  private static final Pattern PUNCTUATION = Pattern.compile("[^a-z0-9]");

  /** Other bytes are Latin-1 to some servers and UTF-8 to others. */
  private static final Pattern VALUE = Pattern.compile("[\\t -~]*+");

  /** The fields that a proxy, ours or another, removes or writes itself. */
  private static final Pattern CHANGED_ON_THE_WAY =
      Pattern.compile(
          "connection|keep-alive|proxy-(connection|authenticate|authorization)|te|trailer"
              + "|transfer-encoding|upgrade|http2-settings|host|expect|accept-encoding|via"
              + "|content-(length|encoding|digest|type)|forwarded|x-forwarded.*|x-real-ip"
              + "|x-(original|rewrite)-url|aadp-verified-.*");

  /** These are made after the permit, or hold it, so no permit could cover them. */
  private static final Set<String> OF_THE_BINDING =
      Set.of("aadp-permit", "idempotency-key", "signature", "signature-input");

  private static final Set<String> CREDENTIALS = Set.of("authorization", "cookie");

  private ListedHeaders() {}

  /** Returns the name in lower case, or throws if a type may not list it. */
  public static String listable(String name) {
    String lower = Text.lowerAscii(name);
    String folded = hyphenated(lower);
    if (!NAME.matcher(lower).matches()) {
      throw new FormatException(quote(name) + " is not a header's name, such as X-Tenant-Id");
    } else if (CHANGED_ON_THE_WAY.matcher(folded).matches()
        || (folded.startsWith("content-") && !folded.equals(lower))) {
      throw unlistable(name, "the proxy removes or rewrites it");
    } else if (OF_THE_BINDING.contains(folded)) {
      throw unlistable(name, "it carries the permit or its signature");
    } else if (CREDENTIALS.contains(folded)) {
      throw unlistable(
          name, "it holds credentials, and an action is shown to approvers and stored");
    } else if (MethodOverride.isField(lower)) {
      throw unlistable(name, "it could change the method");
    }
    return lower;
  }

  private static FormatException unlistable(String name, String cause) {
    return new FormatException("the header " + name + " cannot enter an action, because " + cause);
  }

  /** Returns the value of each of these fields that the request has, by its lower-case name. */
  public static Map<String, String> read(Request request, Set<String> listed) {
    Map<String, String> values = new LinkedHashMap<>();
    for (String name : listed) {
      requireOneSpelling(request, name);
      requireEndToEnd(request, name);
      List<String> lines = request.headers(name);
      if (lines.size() > 1) {
        throw new FormatException("the header " + name + " is repeated");
      } else if (!lines.isEmpty() && !VALUE.matcher(lines.get(0)).matches()) {
        throw new FormatException(
            "the header " + name + " is not printable ASCII, so servers read it differently");
      }
      lines.forEach(value -> values.put(name, value));
    }
    return values;
  }

  private static void requireOneSpelling(Request request, String name) {
    for (String sent : request.headerNames()) {
      if (!sent.equals(name) && isSameName(sent, name)) {
        throw new FormatException(
            "some servers read the header " + quote(sent) + " as " + name + ", and others do not");
      }
    }
  }

  private static void requireEndToEnd(Request request, String name) {
    for (String line : request.headers("Connection")) {
      for (String option : line.split("[,; \\t\"]", -1)) {
        if (isSameName(Text.lowerAscii(option), name)) {
          throw new FormatException("Connection names " + name + ", so a proxy would remove it");
        }
      }
    }
  }

  private static boolean isSameName(String one, String other) {
    return one.length() == other.length() && hyphenated(one).equals(hyphenated(other));
  }

  /** Returns a lower-case name as a CGI-style server reads it. */
  public static String hyphenated(String name) {
    for (int i = 0; i < name.length(); i++) {
      char c = name.charAt(i);
      if (c != '-' && (c < 'a' || c > 'z')) {
        return PUNCTUATION.matcher(name).replaceAll("-");
      }
    }
    return name;
  }
}
