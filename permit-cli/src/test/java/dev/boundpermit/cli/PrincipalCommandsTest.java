package dev.boundpermit.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Caller;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PrincipalCommandsTest {
  private static final String POLICIES =
      """
      policies:
        - action_type: refund
          tier: 2
          dry_run: false
          no_undo: it cannot be taken back
          bounds: {required: [amount]}
          cost: {at: amount, currency: USD}
          limits: [{name: own, per: [caller], window: month, amount: {USD: 900}}]
          approval: [{when: {cost_above: {USD: 200}}, count: 2, from: finance}]
      """;

  @TempDir Path folder;

  @BeforeEach
  void start() {
    Decider.builder()
        .policies(PolicySet.parse(POLICIES))
        .sqlite(folder.resolve("decider.db"))
        .close();
  }

  @Test
  void aKeyIsAloneOnStandardOutputAndNeverShownAgain() {
    String key = run("principal add bot --role decide --group support,night").result();

    assertThat(key).matches("bpk_\\S{43}\n");
    assertThat(run("principal list").out())
        .containsPattern("bot +decide +night,support +none +none")
        .doesNotContain(key.strip());
    assertThat(run("principal change bot --no-groups").result())
        .isEqualTo("bot has the role decide. Groups: none.\n");
    assertThat(run("principal rotate bot --overlap 10m").result())
        .matches("bpk_\\S{43}\n")
        .isNotEqualTo(key);
    assertThat(run("principal list --json").out())
        .containsPattern("\"earlier_keys_expire\":\\[\"2");
    assertThat(run("principal remove bot").result()).isEqualTo("bot is removed.\n");
    assertThat(run("principal list").out()).isEqualTo("There is no principal.\n");
  }

  @Test
  void twoPeopleGrantWithTheirKeysAndATypedNameCannot() throws IOException {
    Path first = add("first", "approve --group finance");
    // As an editor on Windows saves it.
    Files.writeString(first, "\ufeff" + Files.readString(first).strip() + "\r\n");
    Path second = add("second", "admin --group finance");
    long id = refund(300).id();

    Run typed = run("approvals grant " + id + " --name first");
    assertThat(typed.exit()).isEqualTo(1);
    assertThat(typed.err()).contains("a name that is only typed is not a principal");
    assertThat(run("approvals grant " + id + " --as " + first).result())
        .endsWith("is still pending. Grants: 1 of 2 from finance.\n");
    assertThat(run("approvals list").result())
        .contains(
            "Why: it needs 2 approvers from finance, because the cost, 300 USD, is above 200 USD",
            "Granted by first at");
    assertThat(run("approvals grant " + id + " --as " + second).result())
        .isEqualTo("Approval " + id + " is granted.\n");
  }

  @Test
  void aRatificationWaitsForTheSecondAdmin() throws IOException {
    Path first = add("first", "admin --group finance");
    Path second = add("second", "admin --group finance");
    Path draft = Files.writeString(folder.resolve("draft.yaml"), POLICIES + "second_admin: true\n");
    assertThat(run("ratify " + draft + " --name anyone").result()).contains("needs a second admin");
    Files.writeString(draft, POLICIES);

    assertThat(run("ratify " + draft + " --name second").err())
        .contains("must each ask for this with their own key");
    Run waiting = run("ratify " + draft + " --as " + first);
    assertThat(waiting.exit()).isEqualTo(1);
    assertThat(waiting.err()).contains("nothing is changed yet");
    assertThat(run("change-requests").result())
        .startsWith("first asks to ratify version " + PolicySet.parse(POLICIES).version());
    assertThat(run("ratify " + draft + " --json --as " + second).json())
        .containsEntry("by", "second")
        .containsEntry("requested_by", "first");
  }

  @Test
  void budgetsShowWhatIsLeft() {
    assertThat(run("budgets").result()).isEqualTo("No budget is in use.\n");
    refund(150);

    assertThat(run("budgets").result())
        .containsPattern("refund.own +\"bot\" +month +150 +750 +USD");
    assertThat(run("budgets --caller other --json").result()).contains("\"remaining\":\"900\"");
  }

  @Test
  void principalsCanBeAddedAndSignedForBeforeTheFirstStart() throws IOException {
    Path database = folder.resolve("new.db");
    Path key = folder.resolve("issuer.jwk");
    Path publicKey =
        Files.writeString(folder.resolve("issuer.pub"), Run.of("keygen", "--out", key).result());

    Run added =
        Run.of(
            "decider",
            "principal",
            "add",
            "bot",
            "--role",
            "decide",
            "--presenter",
            publicKey,
            "--db",
            database,
            "--key",
            key);
    assertThat(added.err()).contains("no decider has started on this database yet");
    assertThat(Run.of("decider", "verify", "--db", database, "--key", publicKey).result())
        .startsWith("verified: 1 row");
  }

  @Test
  void aSlipIsNamedAndNeverShowsAKey() throws IOException {
    Path file = add("first", "admin");
    String key = Files.readString(file).strip();
    Path stale = Files.writeString(folder.resolve("stale.key"), "bpk_" + "a".repeat(43));

    Map.of(
            "principal add x --role approver",
            "--role takes decide (an agent), approve",
            "principal add First --role audit",
            "there is already a principal first",
            "principal rotate first --overlap 1w",
            "--overlap takes",
            "principal remove nobody",
            "there is no principal \"nobody\"",
            "killswitch on --as " + key,
            "bpk_...",
            "killswitch on --name " + key,
            "is a bearer key",
            "killswitch on --as " + stale,
            "does not hold a principal's key that works now",
            "killswitch on --name first --as " + file,
            "not both")
        .forEach(
            (command, cause) ->
                assertThat(run(command).err()).as(command).contains(cause).doesNotContain(key));
    assertThat(run("killswitch").result()).contains("is off");
  }

  private Path add(String name, String role) throws IOException {
    return Files.writeString(
        folder.resolve(name + ".key"), run("principal add " + name + " --role " + role).result());
  }

  @CanIgnoreReturnValue
  private Decision refund(int amount) {
    try (Decider decider = Decider.builder().sqlite(folder.resolve("decider.db"))) {
      return decider.decide(
          Caller.named("bot"),
          ActionRequest.builder("refund").params(Map.of("amount", amount)).build());
    }
  }

  private Run run(String command) {
    return Run.of(
        (Object[]) ("decider " + command + " --db " + folder.resolve("decider.db")).split(" ", -1));
  }

  @Test
  void aDraftWithAMisspelledGroupIsWarnedOfBeforeItIsRatified() throws IOException {
    Path draft =
        Files.writeString(folder.resolve("draft.yaml"), POLICIES.replace("finance", "finanse"));

    assertThat(run("diff " + draft).err())
        .contains("may need 2 approvers from finanse, and 0 principals fit");
  }
}
