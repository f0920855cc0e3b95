package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PolicyTestCommandTest {
  private static final Path POLICIES = Path.of("src/test/resources/refunds.yaml");
  private static final Path CASES = Path.of("src/test/resources/refunds.cases.yaml");
  private static final String ONE_CASE =
      """
      principals:
        bot: {role: decide, groups: [support]}
        ada: {role: approve}
      cases:
        - name: one
          steps:
            - decide: payments.refund
              params: {customer: c-1, amount: {value: 300, currency: USD}}
              expect: proposed
      """;

  @TempDir Path folder;

  @Test
  void theExamplePassesItsCases() {
    assertThat(Run.of("decider", "test", POLICIES, CASES).result())
        .startsWith("ok      only support may ask\n")
        .endsWith("4 of 4 cases passed.\n");
  }

  @Test
  void aFailureShowsItsLineAndTheExplanationAndLaterCasesStillRun() throws IOException {
    Path weaker = save("weaker.yaml", Files.readString(POLICIES).replace("calls: 3", "calls: 2"));
    Run run = Run.of("decider", "test", weaker, CASES);
    assertThat(run.exit()).isEqualTo(1);
    assertThat(run.out())
        .contains(
            "FAILED  three refunds in thirty days\n  "
                + CASES
                + ", line 19, repetition 3 of 3, at 2030-03-07T09:00-05:00\n  expected: permitted\n  got:      denied (rate_exhausted)",
            "DECIDED  budget       \"payments.refund.customer\" has 0 of 2 calls left for \"c-1\"",
            "ok      two people from finance");
  }

  @Test
  void aStepHasThePinnedToolUnlessItGivesAnother() throws IOException {
    Path pinned =
        save(
            "pinned.yaml",
            "policies: [{action_type: a, tier: 3, dry_run: false, tool_definition: '{\"n\": 1}'}]");
    Path cases =
        save(
            "tools.yaml",
            """
            cases:
              - name: one
                steps:
                  - {decide: a, expect: proposed}
                  - {decide: a, tool_definition: '{"n":1.0}', expect: proposed}
                  - {decide: a, tool_definition: '{"n": 2}', expect: {decision: denied, reason: tool_changed}}
            """);
    assertThat(Run.of("decider", "test", pinned, cases).result()).endsWith("1 of 1 case passed.\n");
  }

  @Test
  void jsonHasTheSameFacts() throws IOException {
    Run run = test(ONE_CASE.replace("proposed", "permitted"), "--json");
    assertThat(run.exit()).isEqualTo(1);
    assertThat(run.json()).containsEntry("ok", false).containsEntry("failed", BigInteger.ONE);
    assertThat(run.out())
        .contains("\"line\":7", "\"expected\":\"permitted\"", "\"decided_by\":\"approval\"");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      {decision: proposed, reason: tier_confirm} | proposed (approval_required)
      {decision: proposed, needs: [{count: 2}]} | proposed (approval_required), needing 1 approver
      {decision: proposed, needs: [{from: finance}]} | proposed (approval_required), needing 1 approver
      {decision: proposed, budget: {remaining: 0}} | proposed (approval_required)
      proposed; {grant: last, by: ada, expect: pending} | granted
      proposed; {grant: last, by: bot, expect: granted} | refused:
      proposed; {resume: last, after: 1h, expect: permitted} | proposed
      proposed; {report: last, outcome: success, expect: refused} | nothing to report
      proposed; {decide: payments.refund, expect: denied}; {grant: last, by: ada, expect: refused} | no approval
      proposed; {decide: payments.refnud, expect: denied} | denied (default_deny); correct the action type
      """)
  void whatIsNotAsExpectedFails(String steps, String got) throws IOException {
    Run run = test(ONE_CASE.replace("proposed", steps.replace("; ", "\n      - ")));
    assertThat(run.out()).contains("got:      " + got).endsWith("0 of 1 case passed.\n");
    assertThat(run.exit()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      expect: proposed | '' | line 7, cases[0].steps[0]: the step has no expect
      expect: proposed | 'expect:' | line 9, cases[0].steps[0].expect: it has no value
      expect: proposed | expect: null | line 9, cases[0].steps[0].expect: expected one of permitted
      expect: proposed | 'expect: {}' | line 9, cases[0].steps[0].expect: expected one of permitted
      expect: proposed | expect: allowed | line 9, cases[0].steps[0].expect: expected one of permitted
      expect: proposed | expects: proposed | line 9, cases[0].steps[0].expects: unknown setting
      proposed | '{reason: passed}' | the setting decision is missing
      proposed | '{decision: denied, reson: bounds}' | unknown setting "reson"
      proposed | '{decision: denied, reason: null}' | expect.reason: expected one of
      proposed | '{decision: denied, reason:bounds}' | put a space after the colon
      proposed | '{decision: denied, budget: {}}' | expected some members of the budget
      proposed | '{decision: denied, budget: {left: 0}}' | unknown setting "left"
      proposed | '{decision: proposed, needs: []}' | expected a list with at least one entry
      proposed | '{decision: proposed, needs: [{group: finance}]}' | unknown setting "group"
      proposed | 'proposed; repeat: 0' | expected a whole number from 1 to 10000
      proposed | 'proposed; by: bto' | "bto" is not declared under principals
      proposed | 'proposed; by: ada' | expected a principal with the role decide
      proposed | 'proposed; after: 30' | expected a length of time
      proposed | 'proposed; after: 999999d' | past the year 2999
      proposed | 'proposed; at: 01/02/2030' | expected a time such as
      proposed | 'proposed; at: 2030-02-30' | expected a time such as
      proposed | 'proposed; at: 2029-01-01' | the clock cannot go back
      proposed | 'proposed; at: 2031-01-01; after: 1h' | give either at or after
      proposed | 'proposed; label: last' | the label "last" is taken
      proposed | 'proposed; grant: last' | a step has exactly one of
      decide: payments.refund | resume: big | unknown setting "params"
      value: 300 | value: 1,300 | a comma ends the value
      value: 300 | value: 0300 | is not a plain decimal number
      'steps:' | 'step:' | unknown setting "step"
      'cases:' | 'tests:' | unknown setting "tests"
      role: approve | role: approver | expected one of decide, approve, admin, audit
      'ada:' | 'ada l:' | line 3, principals."ada l": the name of a principal
      groups: [support] | group: support | unknown setting "group"
      """)
  void aSlipIsRefused(String valid, String wrong, String message) throws IOException {
    test(ONE_CASE.replace(valid, wrong.replace("; ", "\n        ")))
        .complains("cases.yaml", message);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      '# nothing yet' | there are no settings
      '{}' | the setting cases is missing
      'cases: []' | at least one case
      'cases: [{name: a, steps: []}]' | at least one step
      'policies: []' | give the policy file first
      'cases: [{name: a, steps: [{resume: last, expect: denied}]}]' | that step must come earlier
      'cases: [&a {name: a, steps: [{decide: a, expect: denied}]}, *a]' | there is already a case
      'cases: [{name: a, steps: [&s {decide: a, repeat: 10000, expect: denied}, *s, *s, *s, *s, *s, *s, *s, *s, *s, *s]}]' | more than 100000 steps
      '{zone: Berlin, cases: []}' | expected a zone
      '{zone: Europe/Berlin, start: "2030-03-31T02:30", cases: []}' | add its offset
      """)
  void aFileThatTestsNothingIsRefused(String cases, String message) throws IOException {
    test(cases).complains(message);
  }

  @Test
  void aFileAsPeopleSaveAndTypeItPasses() throws IOException {
    assertThat(
            test('\uFEFF'
                    + (ONE_CASE + "        repeat: '2'\n        at: 2030-01-02 09:00 +0100\n")
                        .replace("\n", "\r\n\r\n"))
                .result())
        .endsWith("1 of 1 case passed.\n");
  }

  @Test
  void permitsAndASecondAdminNeedNoSetUp() throws IOException {
    Path policies =
        save(
            "minting.yaml",
            """
            second_admin: true
            policies:
              - {action_type: pay, tier: 3, dry_run: false, bounds: {enum: {country: ["NO"]}},
                 present_bound: api, bound_permit_action_type: pay, currentness: status-checked}
            """);
    Path cases =
        save(
            "minting.cases.yaml",
            """
            principals: {ada: {role: approve}}
            cases:
              - name: a permit
                steps:
                  - {decide: pay, params: {country: NO}, expect: {decision: proposed, needs: [{count: 1}]}}
                  - {grant: last, by: ada, expect: granted}
                  - {resume: last, expect: permitted}
                  - {decide: pay, params: {country: NO}, presented_audience: other, expect: {decision: denied, reason: present_bound}}
                  - {decide: steal, expect: {decision: denied, reason: default_deny}}
            """);
    assertThat(Run.of("decider", "test", policies, cases).result())
        .endsWith("1 of 1 case passed.\n");
  }

  @Test
  void itsDatabaseIsDeleted() throws Exception {
    Path temporary = Files.createDirectory(folder.resolve("tmp"));
    Process process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-Djava.io.tmpdir=" + temporary,
                "-cp",
                System.getProperty("java.class.path"),
                Main.class.getName(),
                "decider",
                "test",
                POLICIES.toString(),
                save("cases.yaml", ONE_CASE).toString())
            .redirectErrorStream(true)
            .start();
    assertThat(new String(process.getInputStream().readAllBytes(), UTF_8))
        .contains("1 of 1 case passed.");
    assertThat(process.waitFor()).isZero();
    assertThat(temporary).isEmptyDirectory();
  }

  private Run test(String cases, Object... more) throws IOException {
    return CommandFixture.run(more, "decider", "test", POLICIES, save("cases.yaml", cases));
  }

  private Path save(String name, String text) throws IOException {
    return Files.writeString(folder.resolve(name), text);
  }
}
