package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.StoredReservation;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A record, for an operator. */
final class RecordView {
  private RecordView() {}

  static Map<String, @Nullable Object> summary(StoredReservation record) {
    Reservation reservation = record.reservation();
    return Subcommand.members(
        "state",
        record.state(),
        "reserved_at",
        reservation.reservedAt().toString(),
        "issuer",
        reservation.issuer(),
        "id",
        reservation.permitId(),
        "subject",
        reservation.subject(),
        "type",
        reservation.actionType(),
        "close",
        reservation.isClose());
  }

  static void print(StoredReservation record, boolean json, Terminal terminal) {
    Map<String, @Nullable Object> facts = summary(record);
    facts.put("read_only", record.reservation().readOnly());
    facts.put("expires_at", record.reservation().expiresAt().toString());
    facts.put("action_digest", record.reservation().actionDigest());
    record
        .completion()
        .ifPresent(
            completion -> {
              completion.actionId().ifPresent(id -> facts.put("action_id", id));
              facts.put("status", completion.response().status());
              facts.put("headers", completion.response().headers());
              facts.put("body_omitted", completion.bodyOmitted());
              byte[] body = completion.response().body();
              facts.put(
                  json ? "body_base64" : "body",
                  json
                      ? Base64.getEncoder().encodeToString(body)
                      : Text.shorten(new String(body, UTF_8)));
              completion.confirmation().ifPresent(token -> facts.put("confirmation", token));
            });
    if (json) {
      terminal.json(facts);
    } else {
      facts.forEach(
          (name, value) ->
              terminal.line(
                  "%-14s %s"
                      .formatted(
                          name + ':',
                          value instanceof String text ? text : JsonWriter.compact(value))));
    }
  }
}
