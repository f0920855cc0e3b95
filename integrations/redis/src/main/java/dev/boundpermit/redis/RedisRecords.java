package dev.boundpermit.redis;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.boundpermit.verifier.internal.store.Batch;
import dev.boundpermit.verifier.internal.store.DurableRecords;
import dev.boundpermit.verifier.internal.store.DurableStore;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import dev.boundpermit.verifier.store.StoredReservation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** The script's operations that reserve, complete, keep the marks of a loss, and drop bodies. */
final class RedisRecords implements DurableRecords {
  private static final String EMPTIED = "Redis had lost its data";

  private final StoreScript script;
  private final boolean mayCreate;

  /**
   * @param mayCreate whether a store that has vanished is begun again, with a mark of that loss
   */
  RedisRecords(StoreScript script, boolean mayCreate) {
    this.script = script;
    this.mayCreate = mayCreate;
  }

  @Override
  public Optional<ReserveResult> reserve(
      Reservation reservation, long keepUntil, Conditions conditions) {
    List<Object> arguments =
        new ArrayList<>(List.of("reserve", reservation.reservedAt().getEpochSecond()));
    arguments.addAll(argumentsOf(reservation, keepUntil, conditions));
    List<String> reply = script.run(arguments.toArray());
    if (reply.size() < 2) {
      return reply.stream()
          .findFirst()
          .map(
              word ->
                  word.equals("granted")
                      ? new ReserveResult.Granted()
                      : new ReserveResult.Purged());
    }
    StoredReservation existing = RecordFormat.read(reply).get(0);
    String fingerprint = existing.reservation().fingerprint();
    return Optional.of(
        existing
            .completion()
            .<ReserveResult>map(done -> new ReserveResult.Completed(fingerprint, done))
            .orElse(new ReserveResult.Open(fingerprint)));
  }

  @Override
  public boolean complete(String key, Completion completion) {
    return script
        .run("complete", key, RecordFormat.write(completion), completion.isSettled())
        .contains("done");
  }

  /** While the server works on one batch, the next is on its way. */
  @Override
  public int batchesAtOnce() {
    return 2;
  }

  @Override
  public void send(Supplier<Batch> waiting) {
    script.connect();
    Batch batch = waiting.get();
    if (batch.size() > 1) {
      sendTogether(batch);
      return;
    }
    for (Batch.Reserve call : batch.reserves()) {
      call.result = reserve(call.reservation, call.keepUntil, call.conditions).orElse(null);
    }
    for (Batch.Complete call : batch.completes()) {
      call.result = complete(call.key, call.completion);
    }
  }

  private void sendTogether(Batch batch) {
    long earliest =
        batch.reserves().stream()
            .mapToLong(call -> call.reservation.reservedAt().getEpochSecond())
            .min()
            .orElse(0);
    List<Object> arguments = new ArrayList<>(List.of("batch", earliest, batch.reserves().size()));
    for (Batch.Reserve call : batch.reserves()) {
      arguments.addAll(argumentsOf(call.reservation, call.keepUntil, call.conditions));
    }
    for (Batch.Complete call : batch.completes()) {
      Collections.addAll(
          arguments, call.key, new String(call.encoded, US_ASCII), call.completion.isSettled());
    }
    Iterator<String> reply;
    try {
      reply = script.run(arguments.toArray()).iterator();
    } catch (ConsumeStoreException e) {
      // A full server refuses only a script's first write, and would still take each completion.
      if (RedisConnection.isFull(e)) {
        return;
      }
      throw e;
    }
    if (reply.hasNext()) {
      batch
          .reserves()
          .forEach(
              call ->
                  call.result =
                      reply.next().equals("granted") ? new ReserveResult.Granted() : null);
      batch.completes().forEach(call -> call.result = reply.next().equals("done"));
    }
  }

  private static List<Object> argumentsOf(
      Reservation reservation, long keepUntil, Conditions conditions) {
    return List.of(
        reservation.key(),
        RecordFormat.write(reservation),
        reservation.expiresAt().getEpochSecond(),
        keepUntil,
        reservation.readOnly(),
        conditions.createdBy()
            + " "
            + conditions.lostBy()
            + " "
            + conditions.unprotectedBy()
            + " "
            + conditions.last().expiresAt()
            + " "
            + conditions.last().key());
  }

  @Override
  public void probeWrite() {
    var unused = script.run("probe", "");
  }

  @Override
  public int purge(Instant now, int most) {
    return Integer.parseInt(script.run("purge", "", now.getEpochSecond(), most).get(0));
  }

  @Override
  public LossMarks marks(LastGrant last) {
    script.requireDurable();
    List<String> reply = script.run("marks", last.key(), last.expiresAt());
    if (reply.isEmpty()) {
      if (!mayCreate) {
        throw new ConsumeStoreException(EMPTIED + ", and this node may not create a store");
      }
      return new LossMarks(Long.MIN_VALUE, Long.MIN_VALUE, "", EMPTIED, "");
    }
    String newLoss =
        switch (reply.get(0)) {
          case "promoted" -> "Redis was found to have been promoted from a replica";
          case "went-back" -> WENT_BACK;
          default -> "";
        };
    return new LossMarks(
        time(reply.get(1)), time(reply.get(2)), reply.get(3), newLoss, reply.get(4));
  }

  @Override
  public long unprotectedThrough() {
    return time(script.run("unprotected", "").get(0));
  }

  @Override
  public void setUnprotectedThrough(long second) {
    var unused = script.run("unprotected", "", second);
  }

  @Override
  public void markLost(long at, String loss, String history) {
    var unused = script.run("lost", "", at, loss, history);
  }

  @Override
  public boolean dropBodies(long expiredBefore) {
    List<String> reply =
        script.run("bodies", "", expiredBefore, BODIES_AT_ONCE, BODY_BYTES_AT_ONCE);
    List<String> drop = new ArrayList<>(List.of("drop", ""));
    for (int i = 1; i < reply.size(); i += 3) {
      byte[] rest = DurableStore.withoutBody(reply.get(i + 2).getBytes(US_ASCII));
      drop.addAll(List.of(reply.get(i), reply.get(i + 1), new String(rest, US_ASCII)));
    }
    if (reply.size() > 1) {
      var unused = script.run(drop.toArray());
    }
    return reply.size() > 1 || !reply.get(0).isEmpty();
  }

  private static long time(String seconds) {
    return seconds.isEmpty() ? Long.MIN_VALUE : Long.parseLong(seconds);
  }
}
