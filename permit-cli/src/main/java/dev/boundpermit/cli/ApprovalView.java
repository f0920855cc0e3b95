package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.stream.Collectors;

/**
 * Prints an approval for an approver. Nothing is shortened: they must see all that they approve.
 */
final class ApprovalView {
  private static final String INDENT = "    ";

  private final Terminal terminal;

  ApprovalView(Terminal terminal) {
    this.terminal = terminal;
  }

  void print(Approval approval) {
    line(
        approval.id()
            + "  "
            + Text.printable(approval.request().actionType())
            + ' '
            + ReadableJson.of(approval.request().params()));
    line(
        INDENT
            + approval.reason().code()
            + ", from "
            + Text.printable(approval.proposer())
            + ", until "
            + seconds(approval.expiresAt())
            + ": "
            + ReadableJson.of(approval.rationale()));
    if (!approval.detail().isEmpty()) {
      line(INDENT + "Why: " + Text.printable(approval.detail()));
    }
    if (!approval.needs().isEmpty()) {
      line(INDENT + needs(approval));
    }
    if (approval.state() != Approval.State.PENDING || !approval.answers().isEmpty()) {
      printHistory("It is ", approval);
    }
    approval
        .earlier()
        .ifPresent(
            earlier ->
                printHistory(
                    "The same action was proposed before as approval "
                        + earlier.id()
                        + ", which is ",
                    earlier));
  }

  /** Says how many grants each entry of the policy's {@code approval} has. */
  static String needs(Approval approval) {
    return approval.needs().stream()
        .map(
            need ->
                Math.min(need.granted(), need.count())
                    + " of "
                    + need.count()
                    + " from "
                    + need.from().orElse("any approver"))
        .collect(Collectors.joining("; ", "Grants: ", "."));
  }

  private void printHistory(String lead, Approval approval) {
    line(INDENT + lead + approval.state().code() + '.');
    for (Approval.Answer answer : approval.answers()) {
      line(
          INDENT
              + INDENT
              + (answer.granted() ? "Granted by " : "Denied by ")
              + Text.printable(answer.by())
              + (answer.byKind() == Actor.Kind.NAMED ? " (a typed name)" : "")
              + " at "
              + seconds(answer.at())
              + (answer.hasLapsed() ? ", which no longer counts" : "")
              + answer.comment().map(comment -> ": " + ReadableJson.of(comment)).orElse("."));
    }
    approval
        .usedBy()
        .ifPresent(use -> line(INDENT + INDENT + "Decision " + use.id() + ' ' + outcome(use)));
  }

  private static String outcome(Decision use) {
    return switch (use.kind()) {
      case EXECUTED -> "is recorded as executed.";
      case FAILED -> "was permitted, and is reported as failed or in doubt.";
      case PERMITTED, PENDING -> "was permitted, and is not reported yet.";
      case UNKNOWN -> "was permitted, and its report never came, so it may have happened.";
      case DENIED, PROPOSED, DRY_RUN -> "permitted nothing: " + use.reason().code() + '.';
    };
  }

  private static Instant seconds(Instant time) {
    return time.truncatedTo(ChronoUnit.SECONDS);
  }

  /**
   * Its parts are escaped already, and {@link Terminal#line} would escape emoji and joiners too.
   */
  private void line(String text) {
    terminal.out().writeBytes((text + '\n').getBytes(UTF_8));
    terminal.out().flush();
  }
}
