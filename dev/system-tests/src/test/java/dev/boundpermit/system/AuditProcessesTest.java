package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.cli.Main;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.internal.chain.LogFiles;
import dev.boundpermit.core.internal.chain.UnsealedRecord;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

@NeedsServers
@Tag("load")
@Execution(ExecutionMode.CONCURRENT)
class AuditProcessesTest {
  private final Agent agent = new Agent();

  @TempDir Path folder;

  @Test
  void afterTwentyKillsTheChainHoldsAndEveryEffectHasItsEvent() throws IOException {
    agent.save(folder);
    Random random = new Random(1);
    for (int kill = 0; kill < 20; kill++) {
      try (ChildProcess load =
          ChildProcess.java(folder, AuditedLoad.class.getName()).awaitOutput("under load")) {
        assertThatThrownBy(() -> AuditFile.open(log(), agent.recipientKey))
            .hasMessageContaining("another writer");
        long bytes = Files.size(folder.resolve("effects")) + random.nextInt(2000);
        Polling.until("it has done more", () -> Files.size(folder.resolve("effects")) >= bytes);
        assertThat(load.output()).doesNotContain("Exception");
      }
    }
    AuditFile.open(log(), agent.recipientKey).close();
    List<String> effects = Files.readAllLines(folder.resolve("effects"));
    assertThat(verifiedInTheLog()).containsAll(effects);
    System.out.println(
        effects.size()
            + " effects through 20 kills, in "
            + LogFiles.after(log(), 0).size()
            + " files");
  }

  /**
   * A limit on the size of files fails a write halfway, as a full disk does, and needs no mount.
   */
  @Test
  void theProxyStopsWhileItsLogCannotGrowAndLosesNothing() throws IOException {
    agent.save(folder);
    // Blank lines, so that the log meets the limit before the store does.
    Files.writeString(log(), "\n".repeat(4_000_000));
    int port = Ports.claim();
    int upstream = Ports.claim();
    // The store is older than the permits, as after a restart.
    JdbcConsumeStore.sqlite(folder.resolve("permits.db")).close();
    PermitRequest before = agent.order();
    PermitRequest during = agent.order();
    try (Service service = new Service(upstream);
        ChildProcess proxy =
            ChildProcess.java(
                    folder,
                    Main.class.getName(),
                    "serve",
                    "--store",
                    "jdbc:sqlite:permits.db",
                    "--trust",
                    "trust.yaml",
                    "--key",
                    "recipient.jwk",
                    "--audit",
                    log(),
                    "--record",
                    "requests.jsonl",
                    "--port",
                    port,
                    "--upstream",
                    "http://127.0.0.1:" + upstream)
                .awaitOutput("listening on")) {
      assertThat(new RetryingClient(port).send(before.text()).status()).isEqualTo(201);
      byte[] earlier = Files.readAllBytes(log());
      limit(proxy, earlier.length + 100);
      assertThat(List.of(agent.order().send(port), during.send(port)))
          .allMatch(reply -> reply.status() == 503 && reply.body().contains("audit-log"));
      assertThat(proxy.output()).contains("cannot write the audit log", "File too large");
      assertThat(log()).hasBinaryContent(earlier);
      limit(proxy, "unlimited");
      assertThat(during.send(port).status()).isEqualTo(201);
      assertThat(service.received).hasSize(2);
      proxy.signal("TERM");
      assertThat(proxy.exitCode()).isEqualTo(143);
    }
    assertThat(verifiedInTheLog()).containsOnly(before.permit.id(), during.permit.id());
    assertThat(Files.readString(log()).strip()).contains("\"lost\":3");
    assertThat(Files.readAllLines(folder.resolve("requests.jsonl"))).hasSize(4);
  }

  private void limit(ChildProcess process, Object bytes) throws IOException {
    assertThat(
            ChildProcess.start(folder, "prlimit", "--pid", process.id(), "--fsize=" + bytes + ':')
                .result())
        .isEmpty();
  }

  private Path log() {
    return folder.resolve("audit.jsonl");
  }

  private Set<Object> verifiedInTheLog() throws IOException {
    AuditReport report =
        AuditVerifier.of(agent.recipientKey.verificationKey())
            .against(Checkpoint.load(folder.resolve("audit.jsonl.checkpoints")))
            .verify(log());
    assertThat(report.brokenAt().map(AuditReport.Break::reason)).isEmpty();
    assertThat(report.checkpointed()).isEqualTo(report.count());
    Set<Object> ids = new HashSet<>();
    for (Path file : LogFiles.after(log(), 0)) {
      JsonLines.forEach(
          file,
          UnsealedRecord.MAX_LINE_BYTES,
          event -> {
            if (Objects.equals(event.get("outcome"), "verified")) {
              ids.add(event.get("permitId"));
            }
          });
    }
    return ids;
  }
}
