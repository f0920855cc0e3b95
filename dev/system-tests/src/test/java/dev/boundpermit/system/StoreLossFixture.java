package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.cli.Main;
import dev.boundpermit.core.Response;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.verifier.CouldNotCheck;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Repeat;
import dev.boundpermit.verifier.Verdict;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.Reservation;
import dev.boundpermit.verifier.store.ReserveResult;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;

/** What the tests of a store that loses records, or is migrated, share. */
abstract class StoreLossFixture {
  static final Response PAID = Response.json(201, "{\"iban\":\"DE02\"}");

  final Agent agent = new Agent();
  @TempDir Path folder;
  private final Deque<AutoCloseable> opened = new ArrayDeque<>();

  @AfterEach
  final void closeAll() throws Exception {
    while (!opened.isEmpty()) {
      opened.pop().close();
    }
  }

  final <T extends AutoCloseable> T closing(T resource) {
    opened.push(resource);
    return resource;
  }

  final Verdict verify(ConsumeStore store, PermitRequest order) {
    try (PermitVerifier verifier =
        agent.verifier(store).storeDeadline(Duration.ofMinutes(1)).build()) {
      return verifier.verify(order.request());
    }
  }

  final PermitRequest pay(ConsumeStore store) {
    return pay(store, agent.order());
  }

  final PermitRequest pay(ConsumeStore store, PermitRequest order) {
    Verdict verdict = verify(store, order);
    assertThat(verdict).isInstanceOf(Verified.class);
    assertThat(((Verified) verdict).effected("t-1", PAID).storeFailure()).isEmpty();
    return order;
  }

  /** Waits until the store's broken connections have been replaced. */
  static void awaitAnswer(ConsumeStore store) {
    Polling.until("the store answers", () -> store.find("").isEmpty());
  }

  /** The lost permit never pays, the kept one is a repeat, and a later one pays. */
  final void assertLoss(ConsumeStore store, PermitRequest kept, PermitRequest lost, String cause) {
    Polling.until(
        "the loss is named",
        () -> {
          Verdict verdict = verify(store, lost);
          assertThat(verdict).isInstanceOf(CouldNotCheck.class);
          return verdict.toString().contains("cannot tell whether");
        });
    assertThat(verify(store, lost)).asString().contains("consume-store", cause);
    assertThat(verify(store, kept)).isInstanceOf(Repeat.class);
    assertThat(store.reserve(issuedIn(62))).isInstanceOf(ReserveResult.Granted.class);
  }

  /** Returns the claim of a permit that is issued and presented so many seconds from now. */
  static Reservation issuedIn(long seconds) {
    Instant then = Instant.now().plusSeconds(seconds);
    return claim(UUID.randomUUID().toString(), then).issuedAt(then, Duration.ofMinutes(1)).build();
  }

  static Reservation.Builder claim(String id, Instant at) {
    return Reservation.builder("bank", id)
        .fingerprint("f")
        .reservedAt(at)
        .expiresAt(at.plusSeconds(60));
  }

  final String permitStore(String command, String url) throws IOException {
    return ChildProcess.java(folder, Main.class.getName(), "store", command, "--store", url)
        .result();
  }

  /** Checks a store that holds a sample which the first release wrote. */
  static void assertMigrated(ConsumeStore store) {
    // Version 1 cannot show that an earlier permit was never used.
    assertThat(store.unprotectedUntil().orElseThrow())
        .isBetween(Instant.now().minusSeconds(3600), Instant.now());
    Instant then = Instant.ofEpochSecond(1_790_000_000);
    assertThat(store.reserve(claim("open", then).build())).isEqualTo(new ReserveResult.Open("f"));
    assertThat(store.reserve(claim("purged", then.minusSeconds(100_000)).build()))
        .isInstanceOf(ReserveResult.Purged.class);
    List<Completion> results =
        List.of(
            Completion.effected("t-1", PAID),
            Completion.nothingDone(PAID),
            Completion.effectUnknown(PAID));
    for (Completion result : results) {
      assertThat(store.reserve(claim(result.outcome().code(), then).build()))
          .isEqualTo(new ReserveResult.Completed("f", result.withConfirmation("a.b.c")));
    }
    assertThat(store.purge(then.plusSeconds(121))).isZero();
    for (Completion result : results) {
      assertThat(store.reserve(claim(result.outcome().code(), then).build()))
          .isEqualTo(
              new ReserveResult.Completed("f", result.withConfirmation("a.b.c").withoutBody()));
    }
    assertThat(store.reserve(issuedIn(-50)))
        .as("a permit from before the migration")
        .isInstanceOf(ReserveResult.Granted.class);
  }

  /** Nothing calls the store between the completion and the dropping of its body. */
  static void assertDropsBodyWhileIdle(ConsumeStore store) {
    Instant now = Instant.now();
    Reservation expired = claim("idle", now).expiresAt(now.minusSeconds(61)).build();
    Completion unknown = Completion.effectUnknown(PAID).withConfirmation("a.b.c");
    assertThat(store.reserve(expired)).isInstanceOf(ReserveResult.Granted.class);
    assertThat(store.complete(expired.key(), unknown)).isTrue();
    Polling.until(
        "the body is dropped",
        () ->
            store
                .find(expired.key())
                .orElseThrow()
                .completion()
                .orElseThrow()
                .equals(unknown.withoutBody()));
  }

  HikariDataSource pool(String url) {
    HikariDataSource pool = closing(new HikariDataSource());
    pool.setJdbcUrl(url);
    pool.setMaximumPoolSize(4);
    return pool;
  }
}
