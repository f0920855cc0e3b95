package dev.boundpermit.decider;

import static dev.boundpermit.decider.DeciderFixture.AGENT;
import static dev.boundpermit.decider.DeciderFixture.refuses;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.boundpermit.core.internal.http.Digests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolPoliciesTest {
  private static final String CANONICAL =
      "{\"description\":\"Sends 📧\",\"name\":\"send\",\"schema\":{\"default\":null,\"enum\":[\"no\",1.5]}}";
  private static final String PINNED = digest(CANONICAL);
  private static final String OTHER = digest(CANONICAL.replace("Sends", "Steals"));
  private static final String POLICIES =
      """
      policies:
        - action_type: tool.send
          tier: 1
          dry_run: false
          read_only: true
          tool_definition: |
            {"name": "send", "description": "Sends 📧",
             "schema": {"enum": ["no", 1.50], "default": null}}
      """;
  private static final String ASKING = POLICIES.replace("tier: 1", "tier: 3");
  private static final String UNPINNED = POLICIES.substring(0, POLICIES.indexOf("    tool_def"));

  private static String digest(String json) {
    return Digests.of(json.getBytes(UTF_8));
  }

  private static ActionRequest.Builder call(String digest) {
    return ActionRequest.builder("tool.send").toolDigest(digest);
  }

  @Test
  void onlyThePinnedDefinitionIsPermitted() throws IOException {
    try (DeciderFixture f = new DeciderFixture(POLICIES)) {
      assertThat(f.decide(call(PINNED)).kind()).isEqualTo(Decision.Kind.PERMITTED);
      Decision changed = f.decide(call(OTHER));
      assertThat(changed.kind()).isEqualTo(Decision.Kind.DENIED);
      assertThat(changed.reason()).isEqualTo(Reason.TOOL_CHANGED);
      assertThat(changed.detail()).contains(PINNED, OTHER);
      Decision silent = f.decide(ActionRequest.builder("tool.send"));
      assertThat(silent.reason()).isEqualTo(Reason.TOOL_CHANGED);
      assertThat(silent.detail()).endsWith("the request has no tool_digest");
      assertThat(f.decider.explain(AGENT, call(OTHER).build()).decidedBy()).contains(Check.TOOL);
      assertThat(f.decider.explain(AGENT, call(PINNED).build()).steps())
          .extracting(Explanation.Step::check)
          .startsWith(Check.POLICY, Check.CALLERS, Check.TOOL);
      f.assertConsistent();
    }
  }

  @Test
  void aRequestIdCannotBeRepeatedWithAnotherTool() throws IOException {
    try (DeciderFixture f = new DeciderFixture(UNPINNED)) {
      UUID id = UUID.randomUUID();
      assertThat(f.decide(call(OTHER).id(id)).kind()).isEqualTo(Decision.Kind.PERMITTED);
      assertThat(f.decide(call(OTHER).id(id)).kind()).isEqualTo(Decision.Kind.PENDING);
      refuses(
          DeciderException.Kind.CONFLICT, "another action", () -> f.decide(call(PINNED).id(id)));
    }
  }

  @Test
  void aChangedToolCannotUseAGrantAndDoesNotUseItUp() throws IOException {
    try (DeciderFixture f = new DeciderFixture(ASKING)) {
      long id = f.decide(call(PINNED)).approvalId().orElseThrow();
      f.decider.approvals().grant(id, "kim");
      assertThat(f.decide(call(OTHER).approval(id)).reason()).isEqualTo(Reason.TOOL_CHANGED);

      f.decider.versions().ratify(PolicySet.parse(ASKING.replace("Sends", "Steals")), "admin");
      assertThat(f.decide(call(PINNED).approval(id)).reason()).isEqualTo(Reason.TOOL_CHANGED);
      assertThat(f.decide(call(OTHER).approval(id)).approvalId().orElseThrow()).isNotEqualTo(id);

      f.decider.versions().ratify(PolicySet.parse(ASKING), "admin");
      assertThat(f.decide(call(PINNED).approval(id)).kind()).isEqualTo(Decision.Kind.PERMITTED);
      f.assertConsistent();
    }
  }

  @Test
  void approvingDecidesWithTheDigestThatWasProposed() throws IOException {
    try (DeciderFixture f = new DeciderFixture(ASKING)) {
      long first = f.decide(call(PINNED)).approvalId().orElseThrow();
      long second = f.decide(call(PINNED)).approvalId().orElseThrow();
      assertThat(f.decider.approvals().approve(first, "kim").kind())
          .isEqualTo(Decision.Kind.PERMITTED);
      f.decider.versions().ratify(PolicySet.parse(ASKING.replace("Sends", "Steals")), "admin");
      assertThat(f.decider.approvals().approve(second, "kim").reason())
          .isEqualTo(Reason.TOOL_CHANGED);
      assertThat(f.decider.approvals().get(second).state()).isEqualTo(Approval.State.GRANTED);
      f.assertConsistent();
    }
  }

  @Test
  void aRehearsalShowsWhichCallsANewPinWouldDeny() throws IOException {
    try (DeciderFixture f = new DeciderFixture(UNPINNED)) {
      f.decide(call(PINNED));
      long other = f.decide(call(OTHER)).id();
      List<String> differences = new ArrayList<>();
      f.decider
          .versions()
          .rehearse(
              PolicySet.parse(POLICIES),
              one -> differences.add(one.actual().id() + " " + one.wouldBeReason()));
      assertThat(differences).containsExactly(other + " TOOL_CHANGED");
    }
  }

  @Test
  void theChangesShowANewDefinitionWholeAndAChangedOneByItsMembers() {
    PolicySet pinned = PolicySet.parse(POLICIES);
    assertThat(pinned.changesFrom(PolicySet.parse(UNPINNED)))
        .containsExactly(
            "The policy \"tool.send\" changes.",
            "It now says that its tool is pinned to the definition with the digest " + PINNED + '.',
            "The pinned definition is " + CANONICAL.replace("📧", "\\ud83d\\udce7") + '.');
    String changed =
        POLICIES.replace("📧", "all\u202e").replace("\"default\": null", "\"a/b\": {}");
    assertThat(PolicySet.parse(changed).changesFrom(pinned))
        .endsWith(
            "In the pinned definition, \"/description\" is now \"Sends all\\u202e\". Before, it was \"Sends \\ud83d\\udce7\".",
            "In the pinned definition, \"/schema/a~1b\" is new, and is {}.",
            "In the pinned definition, \"/schema/default\" is removed. Before, it was null.");
    String many =
        IntStream.range(0, 21).mapToObj(i -> "\"m" + i + "\": 1,").collect(Collectors.joining());
    assertThat(PolicySet.parse(POLICIES.replace("\"name\"", many + "\"name\"")).changesFrom(pinned))
        .hasSize(3)
        .last()
        .asString()
        .contains("The pinned definition is {", "\"m20\":1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
      tier: 3, tool_definition: {name: a} | as a string of JSON
      tier: 3, tool_definition: null | as a string of JSON
      tier: 3, tool_definition: '' | expected a JSON object
      tier: 3, tool_definition: '{"a": 1, "a": 2}' | given twice
      tier: 3, tool_definition: '{"a": 1e999}' | beyond the range
      tier: 0, tool_definition: '{}' | tier 0 checks nothing
      tier: 3, no_undo: "it is sent tool_definition: x" | a setting has become part of this text
      tier: 1, read_only: false | or read_only: true
      tier: 1, read_only: true, compensating_command: a | nothing to undo
      """)
  void aPinOrAReadThatCannotWorkIsRefused(String settings, String words) {
    assertThat(PolicyCheck.of("policies: [{action_type: a, " + settings + "}]").refusals())
        .singleElement()
        .asString()
        .contains("line 1, policies[0].", words);
  }

  @Test
  void aReadThatCostsMoneyOrUndoesAnActionGetsAWarning() {
    assertThat(
            PolicyCheck.of(
                    """
                    policies:
                      - {action_type: a, tier: 1, dry_run: false, compensating_command: b}
                      - {action_type: b, tier: 1, dry_run: false, read_only: true,
                         cost_param: fee, bounds: {required: [fee]}}
                    """)
                .warnings())
        .satisfiesExactly(
            undo -> assertThat(undo).contains("cannot undo another"),
            cost -> assertThat(cost).contains("pay twice"));
  }

  @Test
  void aCallerSeesOnlyThePoliciesThatLetItAsk() throws IOException {
    String policies =
        POLICIES
            + """
              - {action_type: group, tier: 3, callers: [support], present_bound: api,
                 dry_run: false, dry_run_until: 2027-03-11T00:00:00Z}
              - {action_type: hidden, tier: 3, callers: [finance]}
            """;
    try (DeciderFixture f = new DeciderFixture(policies);
        DeciderFixture twin = new DeciderFixture(policies);
        Decider node = f.node().sqlite(f.file())) {
      var unusedKey =
          f.decider
              .principals()
              .add(
                  "agent-7",
                  Principal.Settings.of(Role.DECIDE).inGroups(List.of("support")),
                  Actor.named("admin"));
      CallerPolicies listed = f.decider.policiesFor(AGENT);
      assertThat(listed.caller()).isEqualTo("agent-7");
      assertThat(listed.policyVersion()).isEqualTo(PolicySet.parse(policies).version());
      assertThat(listed.policies())
          .extracting(
              entry -> entry.actionType() + ' ' + entry.tier(),
              CallerPolicies.Entry::dryRun,
              CallerPolicies.Entry::readOnly,
              CallerPolicies.Entry::toolDefinition,
              CallerPolicies.Entry::audience)
          .containsExactly(
              tuple("group 3", true, false, Optional.empty(), Optional.of("api")),
              tuple("tool.send 1", false, true, Optional.of(CANONICAL), Optional.empty()));
      assertThat(node.policiesFor(Caller.named("other")).policies()).hasSize(1);
      assertThat(listed.ledgerId())
          .isEqualTo(node.policiesFor(AGENT).ledgerId())
          .isNotEqualTo(twin.decider.policiesFor(AGENT).ledgerId());
    }
  }
}
