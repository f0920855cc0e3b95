package dev.boundpermit.decider.proof;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Report;
import dev.boundpermit.decider.internal.ledger.ActorIdentity;
import dev.boundpermit.decider.internal.ledger.EnumCodes;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.Proposal;
import dev.boundpermit.decider.internal.policy.Money;
import dev.boundpermit.decider.internal.policy.Rule;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.proof.DecisionStory.Fact;
import dev.boundpermit.decider.proof.DecisionStory.Step;
import dev.boundpermit.issuer.Confirmation;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Puts checked rows into words.
 *
 * @param rules null if the rule is not proven
 */
record StoryWriter(DecisionRows rows, @Nullable Rules rules, @Nullable Confirmation confirmation) {
  DecisionStory write() {
    List<Step> steps = new ArrayList<>(List.of(request(), rule()));
    NavigableMap<Long, Step> later = new TreeMap<>();
    later.put(rows.decision().seq(), decided(rows.decision()));
    if (rows.proposal() != null) {
      later.put(rows.proposal().seq(), decided(rows.proposal()));
    }
    rows.events().forEach(event -> later.put(event.seq(), answer(event)));
    if (rows.report() != null && !rows.isClosedByAdmin()) {
      later.put(rows.report().seq(), reported(rows.report()));
    }
    steps.addAll(later.values());
    if (confirmation != null) {
      // The recipient acts before the agent reports, and a report is always the last of those rows.
      steps.add(steps.size() - 1, confirmed(confirmation));
    }
    if (rows.release() != null) {
      steps.add(released(rows.release()));
    }
    return new DecisionStory(rows.decision().seq(), headline(), steps);
  }

  private String headline() {
    if (!rows.isPermitted()) {
      return verdict(rows.decision());
    } else if (confirmation != null) {
      return "Permitted, and the recipient " + whatItDid(confirmation);
    } else if (rows.report() == null) {
      return "Permitted, with no outcome in this evidence";
    } else if (rows.isClosedByAdmin()) {
      return "Permitted, and an admin found that it had no effect";
    }
    return "Permitted, and the agent reported " + outcome(rows.report());
  }

  private Step request() {
    LedgerRow row = rows.decision();
    LedgerRow first = Objects.requireNonNullElse(rows.proposal(), row);
    Optional<Money> cost =
        Optional.ofNullable(rules)
            .flatMap(known -> known.rule(rows.actionType()))
            .flatMap(Rule::anyCost)
            .flatMap(where -> rows.params().flatMap(where::of));
    return new Step(
        "An agent asked",
        first.createdAt(),
        facts(
            "Agent", row.caller(),
            "On behalf of",
                row.optional("presenter_id").filter(id -> !id.equals(row.caller())).orElse(""),
            "Action", rows.actionType(),
            "Cost", cost.map(Money::toString).orElse(""),
            "Undoes decision", row.has("undo_of") ? Long.toString(row.number("undo_of")) : "",
            "The agent's own words", first.string("rationale")),
        rows.params()
            .map(params -> params.entrySet().stream().map(StoryWriter::parameter).toList())
            .orElseGet(() -> List.of(new Fact("The start of them", row.string("params_json")))),
        List.of());
  }

  private static Fact parameter(Map.Entry<String, @Nullable Object> member) {
    return new Fact(
        member.getKey(),
        // A backslash is shown as JSON has it, so that no text can pass for a spelled-out
        // character.
        member.getValue() instanceof String text
                && !text.isBlank()
                && text.indexOf('\\') < 0
                && !text.startsWith("\"")
            ? text
            : JsonWriter.compact(member.getValue()));
  }

  private Step rule() {
    LedgerRow ratification = rows.ratification();
    List<Fact> facts =
        facts(
            "Version of the policies",
            rows.decision().string("policy_version"),
            "Put in force by",
            ratification == null ? "" : who(ratification),
            "First asked for by",
            ratification == null ? "" : ratification.optional("requested_by").orElse(""));
    if (rules == null) {
      return new Step(
          "The rule is not proven",
          null,
          facts,
          List.of(),
          List.of(
              "The decision names its version of the policies, and this evidence does not show its rule."));
    }
    List<String> sentences = rules.inWords(rows.actionType());
    return new Step(
        sentences.isEmpty() ? "No rule allowed this kind of action" : "This rule applied",
        null,
        facts,
        List.of(),
        sentences);
  }

  private Step decided(LedgerRow row) {
    return step(
        row.is(LedgerRow.Kind.EXEC_INTENT) ? "The decider permitted it" : verdictAsStep(row),
        row,
        "Why",
        row.reason().inWords(),
        "In detail",
        row.string("detail"),
        "Approved by",
        String.join(", ", row.strings("granted_by")),
        "Approval",
        unusedProposal(row),
        "Recipient",
        row.optional("present_bound").orElse(""),
        "Permit",
        row.optional("permit_id").orElse(""));
  }

  /** The grants are told all the same, and must not pass for this decision's. */
  private String unusedProposal(LedgerRow row) {
    LedgerRow proposal = rows.proposal();
    return proposal != null && row.seq() != proposal.seq() && !row.has("resumes_audit_id")
        ? "It did not use proposal " + proposal.seq() + ", which the agent named."
        : "";
  }

  private static String verdictAsStep(LedgerRow row) {
    return switch (EnumCodes.constant(Decision.Kind.class, row.string("decision"))) {
      case PROPOSED -> "The decider asked for a person's approval";
      case DENIED -> "The decider denied it";
      default -> "The decider recorded it, and permitted nothing";
    };
  }

  private String verdict(LedgerRow row) {
    return switch (EnumCodes.constant(Decision.Kind.class, row.string("decision"))) {
      case PROPOSED ->
          rows.events().isEmpty()
              ? "Proposed, with no answer in this evidence"
              : switch (Proposal.stateAfter(rows.events().get(rows.events().size() - 1))) {
                case DENIED -> "Proposed, and denied";
                case EXPIRED -> "Proposed, and expired unused";
                case CANCELLED -> "Proposed, and withdrawn";
                case GRANTED, USED -> "Proposed and granted, with no use in this evidence";
                case PENDING -> "Proposed, with too few grants in this evidence";
              };
      case DENIED -> "Denied";
      default -> "Recorded, and not permitted";
    };
  }

  private static Step answer(LedgerRow event) {
    String title =
        switch (event.string("answer")) {
          case "granted" -> "A person granted it";
          case "denied" -> "It was denied";
          case "cancelled" -> "The proposal was withdrawn";
          case "expired" -> "The proposal expired";
          default -> "The grants were counted again, after a change of the rules or the people";
        };
    return step(
        title,
        event,
        "By",
        event.has("by") ? who(event) : "",
        "In the groups",
        String.join(", ", event.strings("groups")),
        "Comment",
        event.optional("comment").orElse(""));
  }

  private static Step confirmed(Confirmation signed) {
    return new Step(
        "The recipient " + whatItDid(signed),
        signed.issuedAt(),
        facts(
            "Recipient", signed.recipient(),
            "Its id for the action", signed.actionId().orElse(""),
            "Its reason",
                signed.showsNoEffect() ? "" : signed.reason().or(signed::dependency).orElse("")),
        List.of(),
        List.of());
  }

  private static String whatItDid(Confirmation signed) {
    return switch (signed.outcome()) {
      case EFFECTED -> "confirmed that it carried the action out";
      case EFFECT_UNKNOWN -> "does not know whether it had an effect";
      case REFUSED ->
          signed.showsNoEffect()
              ? "confirmed that it did nothing"
              : "turned one request away, which did not use the permit up";
    };
  }

  private static Step reported(LedgerRow report) {
    return step(
        "The agent reported " + outcome(report),
        report,
        "The agent's own words",
        report.optional("error").orElse(""),
        "The agent's payload",
        report.optional("payload_json").orElse(""),
        "In detail",
        report.string("detail"));
  }

  private static String outcome(LedgerRow report) {
    return switch (EnumCodes.constant(Report.Outcome.class, report.string("outcome"))) {
      case SUCCESS -> "success";
      case FAILURE -> "a failure";
      case TIMEOUT -> "that it does not know the outcome";
      case NOT_ATTEMPTED -> "that it did not attempt it";
    };
  }

  private static Step released(LedgerRow release) {
    return step(
        "The money was given back to the budgets",
        release,
        "By",
        release.has("by") ? who(release) : "",
        "Why",
        release.string("detail"));
  }

  private static String who(LedgerRow row) {
    ActorIdentity by = ActorIdentity.recorded(row);
    return switch (by.kind()) {
      case PRINCIPAL -> by.name();
      case ADMIN_KEY -> "the holder of the admin key " + by.name();
      case NAMED -> "someone who gave the name " + quote(by.name());
    };
  }

  private static Step step(String title, LedgerRow row, String... labelsAndValues) {
    return new Step(title, row.createdAt(), facts(labelsAndValues), List.of(), List.of());
  }

  /** Leaves out what is empty. */
  private static List<Fact> facts(String... labelsAndValues) {
    return IntStream.range(0, labelsAndValues.length / 2)
        .mapToObj(i -> new Fact(labelsAndValues[2 * i], labelsAndValues[2 * i + 1]))
        .filter(fact -> !fact.value().isEmpty())
        .toList();
  }
}
