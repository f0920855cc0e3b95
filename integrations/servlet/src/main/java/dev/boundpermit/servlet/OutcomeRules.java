package dev.boundpermit.servlet;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.store.Outcome;
import dev.boundpermit.verifier.trust.ActionType;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What an application's response says was done, and what of it a repeat gets.
 *
 * @param effected empty for every 2xx but 202
 */
record OutcomeRules(
    Set<Integer> effected,
    Set<Integer> nothingDone,
    Set<String> repeatedFields,
    @Nullable String errorPath,
    int storedBytes) {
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

  Outcome of(HeldResponse response, ActionType type) {
    String said = response.held(PermitFilter.OUTCOME);
    int status = response.getStatus();
    if (!said.isEmpty()) {
      return Arrays.stream(Outcome.values())
          .filter(outcome -> outcome.code().equals(said))
          .findFirst()
          .orElse(Outcome.EFFECT_UNKNOWN);
    } else if (nothingDone.contains(status) || type.nothingDone().contains(status)) {
      return Outcome.NOTHING_DONE;
    }
    boolean done =
        effected.isEmpty() ? status / 100 == 2 && status != 202 : effected.contains(status);
    return done ? Outcome.EFFECTED : Outcome.EFFECT_UNKNOWN;
  }

  static String actionId(HeldResponse response, Permit permit) {
    String given = response.held(PermitFilter.ACTION_ID);
    String id = given.isEmpty() ? permit.id() : given;
    return id.length() <= MAX_ACTION_ID ? id : Digests.of(id.getBytes(UTF_8));
  }

  /** The action has run, so nothing odd in its response may keep it from being stored. */
  Response toStore(HeldResponse held, byte[] body) {
    int status = held.getStatus();
    Response response = Response.of(status >= 200 && status <= 599 ? status : 500, body);
    Map<String, Collection<String>> fields = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    repeatedFields.forEach(name -> fields.put(name, held.getHeaders(name)));
    fields.put("Content-Type", Stream.ofNullable(held.getContentType()).toList());
    for (Map.Entry<String, Collection<String>> field : fields.entrySet()) {
      for (String line : field.getValue()) {
        response =
            response.withHeader(
                field.getKey(), line.replaceAll("[^\\t\\x20-\\x7E\\x80-\\xFF]", " "));
      }
    }
    return response;
  }
}
