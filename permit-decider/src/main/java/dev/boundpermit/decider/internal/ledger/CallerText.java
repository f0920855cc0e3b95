package dev.boundpermit.decider.internal.ledger;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonValues;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The members of a decision's row whose length the caller controls, such as the parameters and the
 * rationale.
 *
 * @param bytes how much of the row they take, with their escapes
 */
public record CallerText(Map<String, @Nullable Object> members, long bytes) {
  private static final String CUT = "cut";
  private static final int ESCAPE_BYTES = 6;

  /** How many bytes of each member are stored for a decision that permits and proposes nothing. */
  private static final Map<String, Integer> KEPT =
      Map.of(
          "params_json", 16 * 1024,
          "rationale", 2048,
          "action_type", 1024,
          "presented_audience", 1024,
          "presenter_id", 1024,
          "claimed_presenter_id", 1024);

  public static CallerText of(
      RequestedAction request, String presenterId, @Nullable String claimedPresenterId) {
    return of(
        JsonValues.members(
            "params_json", request.paramsJson(),
            "rationale", request.rationale(),
            "action_type", request.type(),
            "presented_audience", request.audience(),
            "presenter_id", presenterId,
            "claimed_presenter_id", claimedPresenterId));
  }

  private static CallerText of(Map<String, @Nullable Object> members) {
    return new CallerText(
        members,
        members.values().stream()
            .mapToLong(value -> value instanceof String text ? storedBytes(text) : 0)
            .sum());
  }

  /**
   * Returns a copy that keeps only the start of each long member. The size and digest of the full
   * text go into the member {@code cut}.
   */
  public CallerText shortened(String fingerprint) {
    Map<String, @Nullable Object> kept = new HashMap<>(members);
    Map<String, Object> cut = new TreeMap<>();
    KEPT.forEach(
        (name, most) -> {
          String text = Objects.toString(members.get(name), "");
          String start = start(text, most);
          if (start.length() < text.length()) {
            byte[] whole = text.getBytes(UTF_8);
            kept.put(name, start);
            cut.put(
                name,
                Map.of("bytes", BigInteger.valueOf(whole.length), "digest", Digests.of(whole)));
          }
        });
    if (cut.isEmpty()) {
      return this;
    }
    kept.put(CUT, cut);
    kept.put("fingerprint", fingerprint);
    return of(kept);
  }

  /** Tells whether a row still has all that its decision depended on. */
  public static boolean canReplay(LedgerRow decision) {
    return Stream.of("params_json", "action_type", "presented_audience")
        .noneMatch(member -> isCut(decision, member));
  }

  /** Tells whether a row has only the start of a member. */
  public static boolean isCut(LedgerRow decision, String member) {
    return decision.object(CUT).filter(cut -> cut.has(member)).isPresent();
  }

  /** Returns the {@link RequestedAction#fingerprint} of the request that a row records. */
  public static String fingerprint(LedgerRow decision) {
    return decision
        .optional("fingerprint")
        .orElseGet(() -> RequestedAction.askedAgain(decision, 0).fingerprint(decision.caller()));
  }

  /** Returns at most how many bytes a text takes in a row, which is JSON in ASCII. */
  public static long storedBytes(@Nullable String text) {
    return text == null ? 0 : text.chars().mapToLong(CallerText::bytesOf).sum();
  }

  private static String start(String text, int mostBytes) {
    int bytes = 0;
    for (int i = 0; i < text.length(); i++) {
      bytes += bytesOf(text.charAt(i));
      if (bytes > mostBytes) {
        return text.substring(0, Character.isLowSurrogate(text.charAt(i)) ? i - 1 : i);
      }
    }
    return text;
  }

  private static int bytesOf(int character) {
    if (character < ' ' || character > '~') {
      return ESCAPE_BYTES;
    }
    return character == '"' || character == '\\' ? 2 : 1;
  }
}
