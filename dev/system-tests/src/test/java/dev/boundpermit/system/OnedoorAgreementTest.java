package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

@Tag("once")
class OnedoorAgreementTest {
  private static final int CALLS = 900;

  @TempDir Path folder;

  @Test
  void theRecordedCallsGetTheRecordedAnswers() throws Exception {
    Path recording = Path.of("../../../shared/interop/onedoor/decisions.jsonl");
    assumeTrue(Files.exists(recording), "the recording is not beside the checkout");
    int compared = 0;
    for (String text : Files.readAllLines(recording)) {
      Fields recorded = new Fields(StrictJson.object(text, JsonLimits.DEFAULT));
      try (LocalService ours =
              new LocalService(folder.resolve(recorded.string("id")), recorded.string("policies"));
          DeciderCalls dialogue = new DeciderCalls(ours.port)) {
        for (Object entry : (List<?>) recorded.members().get("calls")) {
          Map<String, Object> call = StrictJson.asObject(entry);
          Map<String, Object> reply =
              dialogue.post(call.get("key"), call.get("path"), call.get("body"));
          reply.computeIfPresent("budget", (name, budget) -> without(budget, "window_resets_at"));
          assertThat(reply)
              .as("%s: %s", recorded.string("id"), call)
              .containsAllEntriesOf(StrictJson.asObject(call.get("expect")));
          compared++;
        }
      }
    }
    assertThat(compared).isGreaterThan(400);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  @Tag("slow")
  @EnabledIfEnvironmentVariable(named = "ONEDOOR_PYTHON", matches = ".+")
  void randomCallsGetTheRealServicesAnswersAndItsCheckTakesOurExport(long seed) throws Exception {
    RandomPolicies random = new RandomPolicies(new Random(seed));
    String policies = random.file();
    Files.writeString(folder.resolve("policies.yaml"), policies);
    try (DecisionService real = DecisionService.onedoor(folder, System.getenv("ONEDOOR_PYTHON"));
        LocalService service = new LocalService(folder.resolve("ours.db"), policies);
        DeciderCalls ours = new DeciderCalls(service.port);
        DeciderCalls theirs = new DeciderCalls(real.ready())) {
      List<Call> calls = new ArrayList<>();
      while (calls.size() < CALLS) {
        Call call = next(random, calls, ours.replies, service.decider.killSwitch());
        if (differsOnPurpose(call, ours.replies, service.decider)) {
          continue;
        }
        calls.add(call);
        Map<String, Object> answer = comparable(ours.post(call.key, call.path, call.body));
        if (call.body != null && call.body.containsKey("request_id")) {
          // A repeat gets its first denial whole. onedoor's loses the budget.
          answer.put("budget", null);
          // onedoor calls a repeat executed before its report has come.
          answer.replace("decision", "pending", "executed");
        }
        assertThat(answer)
            .as("%s under%n%s", call, policies)
            .isEqualTo(comparable(theirs.post(call.key, call.path, call.body)));
      }
      assertThat(
              ours.replies.stream()
                  .map(reply -> reply.get("reason"))
                  .filter(Objects::nonNull)
                  .distinct())
          .hasSizeGreaterThan(10);
      service.decider.ledger().export(folder.resolve("export.jsonl"));
      Map<Object, Map<String, Object>> byVerdict = new HashMap<>();
      ours.replies.stream()
          .map(reply -> StrictJson.asObject(reply.get("decision_ref")))
          .filter(Objects::nonNull)
          .forEach(reference -> byVerdict.put(reference.get("verdict"), reference));
      assertThat(byVerdict.values())
          .hasSize(3)
          .allSatisfy(reference -> assertThat(onedoorsCheck(reference)).isZero());
      Map<String, Object> altered = new HashMap<>(byVerdict.get("deny"));
      altered.put("decision_digest", byVerdict.get("permit").get("decision_digest"));
      assertThat(onedoorsCheck(altered)).isOne();
    }
  }

  @Test
  @Tag("slow")
  @EnabledIfEnvironmentVariable(named = "ONEDOOR_PYTHON", matches = ".+")
  void resumingRepeatingAndTakingBackDifferOnPurpose() throws Exception {
    String policies = "policies: [{action_type: ask, tier: 3, dry_run: false}]";
    Files.writeString(folder.resolve("policies.yaml"), policies);
    try (DecisionService real = DecisionService.onedoor(folder, System.getenv("ONEDOOR_PYTHON"));
        LocalService service = new LocalService(folder.resolve("ours.db"), policies);
        DeciderCalls ours = new DeciderCalls(service.port);
        DeciderCalls theirs = new DeciderCalls(real.ready())) {
      assertThat(differences(theirs))
          .containsExactly("a new approval", "proposed", "executed", "409");
      assertThat(differences(ours))
          .containsExactly("the same approval", "denied", "pending", "200");
    }
  }

  /** Resumes a pending proposal and a denied one, repeats a permitted call, and denies a grant. */
  private static List<String> differences(DeciderCalls dialogue) throws IOException {
    String agent = DecisionService.AGENT;
    String admin = DecisionService.ADMIN;
    Map<String, Object> ask = Map.of("action_type", "ask", "params", Map.of());
    Function<String, Map<String, Object>> resume =
        id -> Map.of("action_type", "ask", "params", Map.of(), "approval_ref", id);
    Object first = dialogue.post(agent, "/v1/decide", ask).get("approval_id");
    dialogue.post(agent, "/v1/decide", ask);
    dialogue.post(agent, "/v1/decide", ask);
    Object again =
        dialogue.post(agent, "/v1/decide", resume.apply("$0.approval_id")).get("approval_id");
    dialogue.post(admin, "/v1/approvals/$0.approval_id/deny", null);
    Object denied =
        dialogue.post(agent, "/v1/decide", resume.apply("$0.approval_id")).get("decision");
    dialogue.post(admin, "/v1/approvals/$1.approval_id/grant", null);
    dialogue.post(agent, "/v1/decide", resume.apply("$1.approval_id"));
    Object repeat =
        dialogue
            .post(
                agent,
                "/v1/decide",
                Map.of("action_type", "ask", "params", Map.of(), "request_id", "$7.request_id"))
            .get("decision");
    dialogue.post(admin, "/v1/approvals/$2.approval_id/grant", null);
    Object takenBack = dialogue.post(admin, "/v1/approvals/$2.approval_id/deny", null).get("http");
    return List.of(
        first.equals(again) ? "the same approval" : "a new approval",
        denied.toString(),
        repeat.toString(),
        takenBack.toString());
  }

  /** After such a call the two services would hold different approvals, so it is not sent. */
  private static boolean differsOnPurpose(
      Call call, List<Map<String, Object>> replies, Decider ours) {
    Matcher named = Pattern.compile("\\$(\\d+)\\.approval_id").matcher(call.toString());
    if (!named.find()) {
      return false;
    }
    Number id = (Number) replies.get(Integer.parseInt(named.group(1))).get("approval_id");
    Approval approval = ours.approvals().get(id.longValue());
    return switch (approval.state()) {
      case GRANTED -> call.path.endsWith("/deny");
      case PENDING, DENIED -> approval.proposer().equals(ours.nameOfKey(call.key));
      default -> false;
    };
  }

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("onedoor.seeds", 2));
  }

  private record Call(String key, String path, Map<String, Object> body) {}

  /**
   * It stays clear of what is ours alone: a short link under the kill switch, a report after
   * approve, and an id used for another action.
   */
  private static Call next(
      RandomPolicies random, List<Call> calls, List<Map<String, Object>> replies, boolean killed) {
    int choice = random.random().nextInt(20);
    if (choice == 0 || (killed && choice < 4)) {
      return new Call(
          DecisionService.ADMIN,
          "/v1/killswitch",
          Map.of("engaged", !killed && random.random().nextBoolean()));
    }
    String key = random.rarely() ? DecisionService.OTHER_AGENT : DecisionService.AGENT;
    Call call = new Call(key, "/v1/decide", random.action());
    String needs = choice < 5 ? "intent_audit_id" : choice < 10 ? "approval_id" : "request_id";
    int[] earlier =
        IntStream.range(0, calls.size())
            .filter(
                i -> calls.get(i).path.equals("/v1/decide") && replies.get(i).get(needs) != null)
            .toArray();
    if (choice < 11 && earlier.length > 0) {
      int which =
          earlier[earlier.length - 1 - random.random().nextInt(Math.min(3, earlier.length))];
      String id = "$" + which + '.' + needs;
      Map<String, Object> again = new HashMap<>(calls.get(which).body);
      if (choice < 5) {
        return new Call(
            key,
            "/v1/report",
            Map.of(
                needs,
                id,
                "outcome",
                random.any("success", "failure", "timeout", "not_attempted"),
                "no_effect",
                random.any(true, false)));
      } else if (choice < 8) {
        return new Call(
            DecisionService.ADMIN,
            "/v1/approvals/" + id + '/' + random.any("grant", "grant", "deny", "approve"),
            null);
      }
      again.remove("request_id");
      again.put(choice < 10 ? "approval_ref" : "request_id", id);
      call = new Call(choice < 10 ? key : calls.get(which).key, "/v1/decide", again);
    }
    return killed && call.toString().contains(RandomPolicies.SHORT_LINK)
        ? next(random, calls, replies, true)
        : call;
  }

  /** Ids, times and wording are each side's own, so only whether they are there is compared. */
  private static Map<String, Object> comparable(Map<String, Object> reply) {
    Map<String, Object> members =
        without(reply, "bound_permit", "withheld", "revoked", "policy_change_while_engaged");
    for (String name :
        List.of(
            "detail", "request_id", "audit_id", "approval_id", "intent_audit_id", "undo_until")) {
      members.computeIfPresent(name, (unused, value) -> "some");
    }
    members.computeIfPresent(
        "decision_ref", (name, reference) -> without(reference, "request_id", "decision_digest"));
    return members;
  }

  private static Map<String, Object> without(Object object, String... names) {
    Map<String, Object> members = new TreeMap<>(StrictJson.asObject(object));
    members.keySet().removeAll(List.of(names));
    return members;
  }

  private int onedoorsCheck(Object reference) throws IOException {
    Files.writeString(folder.resolve("ref.json"), JsonWriter.compact(reference));
    return ChildProcess.start(
            folder,
            System.getenv("ONEDOOR_PYTHON"),
            "-m",
            "onedoor.decision_ref",
            "check",
            "--export",
            "export.jsonl",
            "--ref",
            "ref.json")
        .exitCode();
  }
}
