package dev.boundpermit.verifier.http;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.sf.Syntax;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.trust.ActionType;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What an application's response says was done, and what of it a repeat gets.
 *
 * @param effected empty for every 2xx but 202
 */
record OutcomeRules(
    Set<Integer> effected, Set<Integer> nothingDone, Set<String> repeatedFields, int storedBytes) {
  /** Without these a repeat could be misread, kept by a cache, or run as a page by a browser. */
  static final List<String> ALWAYS_REPEATED =
      List.of(
          "Content-Encoding",
          "Content-Language",
          "Content-Disposition",
          "Content-Location",
          "Content-Range",
          "Location",
          "Link",
          "ETag",
          "Last-Modified",
          "Cache-Control",
          "Expires",
          "Pragma",
          "Vary",
          "Content-Security-Policy",
          "X-Content-Type-Options",
          "X-Frame-Options");

  private static final int MAX_ACTION_ID = 256;

  OutcomeRules {
    Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    names.add("Content-Type");
    names.addAll(repeatedFields);
    repeatedFields = names;
    for (int status : nothingDone) {
      if (effected.contains(status)) {
        throw new IllegalStateException(
            "the status " + status + " means both effected and nothing done");
      }
    }
  }

  static Set<Integer> statuses(Collection<Integer> statuses) {
    for (int status : statuses) {
      if (status < 200 || status > 599) {
        throw new IllegalArgumentException("a status is from 200 to 599, not " + status);
      }
    }
    return Set.copyOf(statuses);
  }

  /**
   * @param beforeHandler whether the request is known to have failed before its handler was entered
   */
  Outcome of(int status, Map<String, List<String>> fields, ActionType type, boolean beforeHandler) {
    String said = field(fields, VerifiedCall.OUTCOME);
    if (!said.isEmpty()) {
      return Arrays.stream(Outcome.values())
          .filter(outcome -> outcome.code().equals(said))
          .findFirst()
          .orElse(Outcome.EFFECT_UNKNOWN);
    } else if (nothingDone.contains(status) || type.nothingDone().contains(status)) {
      return Outcome.NOTHING_DONE;
    } else if (beforeHandler && status / 100 == 4) {
      // Any other status means that other code took the request over after the failure.
      return Outcome.NOTHING_DONE;
    }
    boolean done =
        effected.isEmpty() ? status / 100 == 2 && status != 202 : effected.contains(status);
    return done ? Outcome.EFFECTED : Outcome.EFFECT_UNKNOWN;
  }

  static String actionId(Map<String, List<String>> fields, Permit permit) {
    String given = field(fields, VerifiedCall.ACTION_ID);
    String id = given.isEmpty() ? permit.id() : given;
    return id.length() <= MAX_ACTION_ID ? id : Digests.of(id.getBytes(UTF_8));
  }

  /** The action has run, so nothing odd in its response may keep it from being stored. */
  Response toStore(int status, Map<String, List<String>> written, byte[] body) {
    Response response = Response.of(status >= 200 && status <= 599 ? status : 500, body);
    for (String name : repeatedFields) {
      for (String line : written.getOrDefault(name, List.of())) {
        response = response.withHeader(name, Syntax.toFieldValue(line));
      }
    }
    return response;
  }

  /** Two outcomes that disagree make one that is none of the three. */
  private static String field(Map<String, List<String>> fields, String name) {
    Set<String> lines = new LinkedHashSet<>(fields.getOrDefault(name, List.of()));
    lines.remove("");
    return String.join(", ", lines);
  }
}
