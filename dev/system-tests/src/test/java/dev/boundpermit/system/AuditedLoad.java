package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.Response;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Verified;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;

/** Verifies and acts on eight threads until it is killed. An effect is a line in a file. */
public final class AuditedLoad {
  private AuditedLoad() {}

  public static void main(String[] unused) throws IOException {
    Agent agent = new Agent();
    AuditFile log =
        AuditFile.builder(Path.of("audit.jsonl"), SigningKey.load(Path.of("recipient.jwk")))
            .rollOverAt(20_000)
            .open();
    PermitVerifier verifier =
        agent
            .verifier(MemoryConsumeStore.create())
            .storeDeadline(Duration.ofMinutes(1))
            .audit(log)
            .build();
    for (int i = 0; i < 8; i++) {
      new Thread(() -> work(agent, verifier)).start();
    }
  }

  private static void work(Agent agent, PermitVerifier verifier) {
    try (OutputStream effects = new FileOutputStream("effects", true)) {
      for (int done = 0; ; done++) {
        Verified verified = (Verified) verifier.verify(agent.order().request());
        effects.write((verified.permit().id() + '\n').getBytes(UTF_8));
        verified.effected("t", Response.json(201, "{}"));
        if (done == 2) {
          System.out.println("under load");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
