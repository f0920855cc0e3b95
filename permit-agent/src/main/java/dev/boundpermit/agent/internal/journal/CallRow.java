package dev.boundpermit.agent.internal.journal;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * A call as a table holds it: the values by which it is found, and the whole call as bytes.
 *
 * @param repeatedBy the fingerprint of the calls with no key that are this call
 * @param owner the run that is working on it
 */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared, and their bytes never change.
public record CallRow(
    String id,
    String scope,
    @Nullable String key,
    @Nullable String repeatedBy,
    @Nullable String owner,
    @Nullable Instant dueAt,
    @Nullable Instant expiresAt,
    byte[] call) {

  static CallRow of(CallRecord call, Instant now) {
    return new CallRow(
        call.id,
        call.scope,
        call.key,
        call.repeatedBy(),
        call.owner,
        call.dueAt,
        call.expiresAt(now),
        RecordFormat.write(call));
  }

  CallRow undelivered(Instant now) {
    CallRecord copy = read();
    copy.isDelivered = false;
    return of(copy, now);
  }

  CallRecord read() {
    return RecordFormat.read(call, owner, dueAt);
  }

  CallRow ownedBy(String run) {
    return new CallRow(id, scope, key, repeatedBy, run, dueAt, null, call);
  }
}
