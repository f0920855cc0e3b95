package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DeciderCommandsTest {
  private static final String POLICIES =
      "policies: [{action_type: ask, tier: 3, dry_run: false, bounds: {strict_params: false}}]";

  @TempDir Path folder;
  private Path db;
  private Path key;
  private Path known;

  @BeforeEach
  void propose() throws IOException {
    SigningKey signer = SigningKey.generate();
    db = folder.resolve("decider.db");
    key = save("key.jwk", signer.toPrivateJwk());
    known = save("key.pub", signer.verificationKey().toJwk());
    try (Decider decider =
        Decider.builder().policies(PolicySet.parse(POLICIES)).key(signer).sqlite(db)) {
      var unused =
          decider.decide(
              Caller.named("agent"),
              ActionRequest.builder("ask")
                  .params(Map.of("to", "\u001b[2J"))
                  .rationale("a\nb")
                  .build());
    }
  }

  private Path save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }

  @Test
  void aConnectionStringIsNotTakenForTheNameOfAFile() {
    Run.of("decider", "verify", "--db", "host=db dbname=shop password=secret")
        .complains("--db takes");
    Run.of("decider", "verify", "--db", "sqlite:decider.db").complains("--db takes");
    Run.of("store", "list", "--store", "jdbc:sqlite://permits.db").complains("no // before it");
  }

  @Test
  void checkKeepsRefusalsApartFromWarnings() throws IOException {
    assertThat(
            Run.of("decider", "check", save("p.yaml", POLICIES.replace("dry_run: false,", "")))
                .result())
        .contains("warning: line 1", "ok: version");
    Run refused = Run.of("decider", "check", save("p.yaml", POLICIES.replace("tier", "teir")));
    assertThat(refused.exit()).isOne();
    assertThat(refused.out()).contains("refused: line 1, policies[0].teir", "tier is missing");
  }

  @Test
  void anApproverSeesAnAgentsTextAsText() {
    assertThat(Run.of("decider", "approvals", "list", "--db", db).result())
        .hasLineCount(2)
        .startsWith("2  ask {\"to\":\"\\u001B[2J\"}");
    assertThat(Run.of("decider", "approvals", "grant", 2, "--db", db).err()).contains("is signed");
    assertThat(Run.of("decider", "approvals", "grant", 2, "--db", db, "--key", key).result())
        .contains("granted");
    assertThat(Run.of("decider", "approvals", "grant", 2, "--db", db, "--key", key).exit()).isOne();
    assertThat(
            Run.of(
                    "decider",
                    "approvals",
                    "deny",
                    2,
                    "--db",
                    db,
                    "--key",
                    key,
                    "--name",
                    "bob",
                    "--comment",
                    "No.")
                .result())
        .startsWith("Approval");
    assertThat(Run.of("decider", "approvals", "show", 2, "--db", db).result())
        .containsSubsequence("It is denied.", "Granted by", "Denied by bob", ": \"No.\"");
  }

  @CanIgnoreReturnValue
  private long decide(ActionRequest.Builder request) throws IOException {
    try (Decider decider = Decider.builder().key(SigningKey.load(key)).sqlite(db)) {
      return decider.decide(Caller.named("agent"), request.build()).id();
    }
  }

  @Test
  void anApproverReadsAllOfItInItsOwnLetters() throws IOException {
    String readable =
        "B\u00e4ckerei \u6771\u4eac \ud83d\udc69\u200d\ud83c\udf73 " + "x".repeat(5000);
    String text = readable + "\u202e\u2066\u200f\u009b\u2028\udb40\udc41\\u00e4 end";
    String shown = readable + "\\u202E\\u2066\\u200F\\u009B\\u2028\\uDB40\\uDC41\\\\u00e4 end";
    decide(ActionRequest.builder("ask").params(Map.of(text, text)).rationale(text));
    assertThat(Run.of("decider", "approvals", "list", "--db", db).result())
        .hasLineCount(4)
        .contains("{\"" + shown + "\":\"" + shown + "\"}\n", ": \"" + shown + "\"\n");
    Path draft = save("p.yaml", POLICIES.replace("strict_params: false", ""));
    assertThat(Run.of("decider", "diff", draft, "--db", db).result()).contains("B\u00e4ckerei");
  }

  @Test
  void anApproverIsToldThatTheActionWasPermittedBefore() throws IOException {
    long id = decide(ActionRequest.builder("ask"));
    assertThat(
            Run.of("decider", "approvals", "grant", id, "--db", db, "--key", key, "--name", "ada")
                .result())
        .startsWith("Approval");
    decide(ActionRequest.builder("ask").approval(id));
    decide(ActionRequest.builder("ask").approval(id));
    assertThat(Run.of("decider", "approvals", "list", "--db", db).result())
        .containsSubsequence(
            "proposed before as approval 3, which is used.",
            "Granted by ada",
            "Decision 5 was permitted, and is not reported yet.");
  }

  @Test
  void diffSaysWhichDecisionsItCouldNotReplay() throws IOException {
    decide(ActionRequest.builder("other").params(Map.of("text", "x".repeat(20_000))));
    Path draft = save("p.yaml", POLICIES);
    assertThat(Run.of("decider", "diff", draft, "--db", db).result())
        .contains("0 of 1 past", "1 more could not be replayed", "[3]");
    assertThat(Run.of("decider", "diff", draft, "--db", db, "--json").result())
        .contains("\"not_replayed\":1,\"latest_not_replayed\":[3]");
  }

  @Test
  void aLedgerThatBeganUnsignedGetsZeroWithTheHashThatVerifyPrints() throws IOException {
    db = folder.resolve("unsigned.db");
    Decider.builder().policies(PolicySet.parse(POLICIES)).sqlite(db).close();
    decide(ActionRequest.builder("ask"));
    Run first = Run.of("decider", "verify", "--db", db, "--key", known);
    assertThat(first.exit()).isEqualTo(3);
    String hash = first.out().replaceFirst("(?s).*--unsigned-until (\\w+).*", "$1");
    assertThat(
            Run.of("decider", "verify", "--db", db, "--key", known, "--unsigned-until", hash)
                .result())
        .startsWith("verified: 2 rows");
  }

  @Test
  void aDraftIsComparedRatifiedAndItsReceiptChecked() throws IOException {
    Path draft = save("p.yaml", POLICIES.replace("strict_params: false", ""));
    assertThat(Run.of("decider", "diff", draft, "--db", db).result())
        .contains(
            "It now says that an action with other parameters is denied.",
            "1 of 1 past",
            "denied bounds");
    String receipt =
        Run.of("decider", "ratify", draft, "--name", "ada", "--db", db, "--key", key, "--json")
            .result();
    assertThat(Run.of("decider", "receipt", "--db", db).result()).isEqualTo(receipt);
    Path snapshot = save("snapshot", Run.of("decider", "snapshot", "--db", db).result());
    assertThat(receipt)
        .contains(HexFormat.of().formatHex(Digests.sha256(Files.readAllBytes(snapshot))));
    assertThat(
            Run.withInput(receipt, "decider", "verify-receipt", "-", snapshot, "--key", known)
                .result())
        .startsWith("verified");
    assertThat(
            Run.withInput(receipt, "decider", "verify-receipt", "-", save("old.yaml", POLICIES))
                .exit())
        .isOne();
  }

  @Test
  void whoeverGivesAKeyGetsZeroForVerifiedAlone() throws IOException {
    Path admin = save("admin.jwk", SigningKey.generate().toPrivateJwk());
    assertThat(Run.of("decider", "killswitch", "on", "--db", db, "--key", admin).result())
        .contains("is on");
    assertThat(Run.of("decider", "verify", "--db", db).result())
        .startsWith("self_consistent: 3 rows");
    assertThat(Run.of("decider", "verify", "--db", db, "--key", known).exit()).isEqualTo(3);
    assertThat(
            Run.of(
                    "decider",
                    "verify",
                    "--db",
                    db,
                    "--key",
                    known,
                    "--key",
                    save("admin.pub", SigningKey.load(admin).verificationKey().toJwk()))
                .result())
        .startsWith("verified: 3 rows");
  }

  @Test
  void aMistypedDatabaseIsNotCreated() {
    Run.of("decider", "killswitch", "on", "--db", folder.resolve("other.db"))
        .complains("no such database");
    Run.of("decider", "killswitch", "on", "--db", "postgres://me:secret@host")
        .complains("--db takes");
    assertThat(folder.resolve("other.db")).doesNotExist();
  }

  @Test
  void anAdminsKeyDoesNotStopANodeThatHasNone() {
    Path unsigned = folder.resolve("unsigned.db");
    try (Decider node = Decider.builder().policies(PolicySet.parse(POLICIES)).sqlite(unsigned)) {
      Run run = Run.of("decider", "killswitch", "on", "--db", unsigned, "--key", key);
      assertThat(run.exit()).isZero();
      assertThat(run.err()).contains("--key is not used");
      assertThat(node.decide(Caller.named("agent"), ActionRequest.builder("ask").build()).reason())
          .isEqualTo(Reason.KILL_SWITCH);
    }
  }

  @Test
  void aCheckpointOfNoRowsVerifiesNone() throws IOException {
    AuditFile.open(folder.resolve("log"), SigningKey.load(key)).close();
    Run run =
        Run.of("decider", "verify", "--db", db, "--checkpoint", folder.resolve("log.checkpoints"));
    assertThat(run.out()).startsWith("self_consistent");
    assertThat(run.exit()).isEqualTo(3);
  }
}
