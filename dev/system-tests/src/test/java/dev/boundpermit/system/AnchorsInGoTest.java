package dev.boundpermit.system;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.proof.Anchor;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Go's sumdb reads our anchors and proofs. The program is in src/test/go. */
@Tag("once")
@EnabledIfEnvironmentVariable(named = "SUMDB_CHECK", matches = ".+")
class AnchorsInGoTest {
  private static final String ORIGIN = "issuer.example/ledger";

  @TempDir Path folder;
  private final SigningKey key = SigningKey.generate();

  private String go(String... texts) throws Exception {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getenv("SUMDB_CHECK"), Anchor.verifierKey(ORIGIN, key.verificationKey())));
    for (String text : texts) {
      command.add(Files.writeString(folder.resolve("file-" + command.size()), text).toString());
    }
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    return new String(process.getInputStream().readAllBytes(), UTF_8).strip();
  }

  @Test
  void itAcceptsBothKindsOfProofAndRefusesWrongOnes() throws Exception {
    try (Decider decider =
        Decider.builder()
            .key(key)
            .policies(PolicySet.parse("policies: []"))
            .sqlite(folder.resolve("decider.db"))) {
      List<Anchor> anchors = new ArrayList<>();
      int rows = 1;
      for (int size : List.of(1, 2, 3, 7, 16, 17, 100, 256, 257, 300)) {
        for (; rows < size; rows++) {
          decider.decide(Caller.named("agent-7"), ActionRequest.builder("pay").build());
        }
        Anchor anchor = decider.anchors().sign(ORIGIN);
        anchors.add(anchor);
        for (Anchor old : anchors) {
          assertThat(go(decider.proofs().consistency(old, anchor), old.text()))
              .isEqualTo("accepted");
          assertThat(go(decider.proofs().row(old.size(), anchor).orElseThrow()))
              .isEqualTo("accepted");
        }
      }
      Anchor last = anchors.get(anchors.size() - 1);
      String proof = decider.proofs().row(5, last).orElseThrow();
      assertThat(go(proof.replace("index 4\n", "index 5\n"))).contains("refused");
      assertThat(go(proof.replace("\n300\n", "\n301\n"))).contains("refused");
      assertThat(go(decider.proofs().consistency(7, last), anchors.get(2).text()))
          .contains("refused");
    }
  }
}
