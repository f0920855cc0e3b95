package dev.boundpermit.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The signed log, beside the bare signatures that it needs. It runs in a heap of 64 MB. */
final class AuditSpeed {
  private static final int TURN = 2048;

  private final SigningKey key = SigningKey.generate();
  private final AuditVerifier verifier = AuditVerifier.of(key.verificationKey());
  private final Map<String, @Nullable Object> event = new HashMap<>();
  private final Path folder;

  private AuditSpeed(Path folder) {
    this.folder = folder;
    Agent agent = new Agent();
    var unused =
        agent
            .verifier(MemoryConsumeStore.create())
            .audit(real -> event.putAll(real.members()))
            .build()
            .verify(agent.order().request());
  }

  static void run(Path folder) throws Exception {
    AuditSpeed speed = new AuditSpeed(folder);
    speed.appending();
    speed.verifying();
    speed.aMillion();
  }

  private void appending() throws Exception {
    byte[] hash = new byte[32];
    try (AuditFile log = AuditFile.open(folder.resolve("appended"), key)) {
      Ratio.byTurns(
              () -> Callers.run(64, TURN, i -> log.record(AuditEvent.of(event))),
              () -> Callers.run(1, TURN, i -> hash[0] = key.sign(hash)[0]),
              12,
              10)
          .atLeast(
              0.7,
              "audit: appending, 64 callers that wait for the sync, over one thread's bare signing");
    }
    AtomicInteger files = new AtomicInteger();
    Ratio.byTurns(
            () -> written("queued" + files.incrementAndGet(), 4 * TURN),
            () -> Callers.run(1, 4 * TURN, i -> hash[0] = key.sign(hash)[0]),
            2,
            12)
        .atLeast(
            0.7, "audit: appending, one caller that queues ahead, over one thread's bare signing");
  }

  private void verifying() throws Exception {
    int count = 4 * TURN;
    Path log = written("checked", count);
    List<byte[]> hashes = new ArrayList<>();
    List<byte[]> signatures = new ArrayList<>();
    JsonLines.forEach(
        log,
        UnsealedRecord.MAX_LINE_BYTES,
        record -> {
          hashes.add(HexFormat.of().parseHex(new Fields(record).string("hash")));
          signatures.add(Base64.getDecoder().decode(new Fields(record).string("sig")));
        });
    Ratio.byTurns(
            () -> requireWhole(log, count),
            () ->
                Callers.run(
                    Runtime.getRuntime().availableProcessors(),
                    count,
                    i -> require(key.verificationKey().verifies(hashes.get(i), signatures.get(i)))),
            12,
            12)
        .atLeast(0.8, "audit: verifying, over the bare checks on all cores");
  }

  private void aMillion() throws Exception {
    Path small = written("thousand", 1000);
    Path large = written("million", 1_000_000);
    requireWhole(large, 1_000_000);
    Ratio.of(Runtime.getRuntime().maxMemory() / 1048576.0)
        .atMost(64, "audit: the heap in which a million records verified, MB");
    Ratio.byTurns(
            () -> AuditFile.open(small, key).close(),
            () -> AuditFile.open(large, key).close(),
            2,
            3)
        .show("audit: reopening a million records in one file, over a thousand");
  }

  @CanIgnoreReturnValue
  private Path written(String name, int count) throws IOException {
    List<AuditEvent> some = Collections.nCopies(8, AuditEvent.of(event));
    try (AuditFile log =
        AuditFile.builder(folder.resolve(name), key).rollOverAt(Long.MAX_VALUE).open()) {
      Queue<CompletableFuture<Void>> queued = new ArrayDeque<>();
      for (int i = 0; i < count; i += some.size()) {
        queued.add(log.submit(some));
        if (queued.size() > 100) {
          queued.remove().join();
        }
      }
    }
    return folder.resolve(name);
  }

  private void requireWhole(Path log, int count) throws IOException {
    AuditReport report = verifier.verify(log);
    require(report.ok() && report.count() == count);
  }

  private static void require(boolean holds) {
    if (!holds) {
      throw new IllegalStateException("a record does not hold");
    }
  }
}
