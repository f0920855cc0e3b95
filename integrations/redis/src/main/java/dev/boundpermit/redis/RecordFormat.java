package dev.boundpermit.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.math.BigInteger;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Records as the script takes and gives them: JSON in ASCII. */
final class RecordFormat {
  private RecordFormat() {}

  static String write(Reservation reservation) {
    Map<String, Object> json = new LinkedHashMap<>();
    json.put("issuer", reservation.issuer());
    json.put("permit_id", reservation.permitId());
    json.put("fingerprint", reservation.fingerprint());
    json.put("subject", reservation.subject());
    json.put("action_type", reservation.actionType());
    json.put("action_digest", reservation.actionDigest());
    json.put("attempt", reservation.attempt());
    json.put("evidence", reservation.evidence());
    if (reservation.readOnly()) {
      json.put("read_only", true);
    }
    json.put("reserved_at", reservation.reservedAt().getEpochSecond());
    json.put("expires_at", reservation.expiresAt().getEpochSecond());
    return JsonWriter.compact(json);
  }

  static String write(Completion completion) {
    return new String(completion.encode(), US_ASCII);
  }

  /** Reads pairs of a reservation and its completion, each empty if there is none. */
  static List<StoredReservation> read(List<String> reply) {
    List<StoredReservation> records = new ArrayList<>();
    for (int i = 0; i < reply.size() && !reply.get(i).isEmpty(); i += 2) {
      String completion = reply.get(i + 1);
      records.add(
          StoredReservation.of(
              reservation(reply.get(i)),
              completion.isEmpty() ? null : Completion.decode(completion.getBytes(US_ASCII))));
    }
    return records;
  }

  private static Reservation reservation(String text) {
    try {
      Map<String, @Nullable Object> json = StrictJson.object(text, JsonLimits.DEFAULT);
      return Reservation.builder(string(json, "issuer"), string(json, "permit_id"))
          .fingerprint(string(json, "fingerprint"))
          .subject(string(json, "subject"))
          .action(string(json, "action_type"), string(json, "action_digest"))
          .attempt(string(json, "attempt"))
          .evidence(string(json, "evidence"))
          .readOnly(Objects.equals(json.get("read_only"), true))
          .reservedAt(time(json, "reserved_at"))
          .expiresAt(time(json, "expires_at"))
          .build();
    } catch (FormatException e) {
      throw new ConsumeStoreException("a stored reservation is damaged: " + e.getMessage(), e);
    }
  }

  private static String string(Map<String, @Nullable Object> json, String name) {
    if (json.get(name) instanceof String text) {
      return text;
    }
    throw new FormatException(name + " is not a string");
  }

  private static Instant time(Map<String, @Nullable Object> json, String name) {
    if (json.get(name) instanceof BigInteger seconds) {
      return Instant.ofEpochSecond(seconds.longValue());
    }
    throw new FormatException(name + " is not an integer");
  }
}
