package dev.boundpermit.server.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.decider.proof.DecisionStory;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The evidence of one decision as a page that needs no script, and loads nothing. */
public final class ReceiptPage {
  /** Every page starts with this, by which a command knows one that it may replace. */
  public static final String START = "<!doctype html>\n<html lang=\"en\" class=\"receipt\">";

  private static final Templates TEMPLATES = new Templates(ReceiptPage.class);
  private static final String STYLE = TEMPLATES.resource("receipt.css");

  /** The page's content security policy, which allows its own style sheet and nothing else. */
  public static final String POLICY =
      "default-src 'none'; base-uri 'none'; form-action 'none'; style-src 'sha256-"
          + Base64.getEncoder().encodeToString(Digests.sha256(STYLE.getBytes(UTF_8)))
          + '\'';

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMMM uuuu, HH:mm:ss 'UTC'", Locale.ENGLISH)
          .withZone(ZoneOffset.UTC);

  private record Page(
      String policy,
      String style,
      String state,
      String stateInWords,
      String meaning,
      @Nullable Story story,
      List<Check> checks,
      @Nullable Anchor anchor) {}

  private record Story(long decision, String headline, List<Step> steps) {}

  private record Step(
      String title,
      @Nullable Instant at,
      String time,
      List<DecisionStory.Fact> facts,
      boolean hasParameters,
      List<DecisionStory.Fact> parameters,
      boolean hasSentences,
      List<String> sentences) {}

  private record Check(String state, String stateInWords, String detail) {}

  private ReceiptPage() {}

  /** Gathers evidence and checks it. A ledger that can give none has failed too. */
  public static ProofReport checked(Supplier<String> evidence, ProofVerifier verifier) {
    try {
      return verifier.verify(evidence.get());
    } catch (DeciderException e) {
      if (e.kind() != DeciderException.Kind.CONFLICT) {
        throw e;
      }
      return ProofReport.failed("No evidence can be gathered: " + e.getMessage() + '.');
    }
  }

  /** It takes only a report, so that it can show no value that was not checked. */
  public static String of(ProofReport report) {
    return TEMPLATES.render(
        "receipt",
        new Page(
            POLICY,
            STYLE,
            report.state().code(),
            inWords(report.state().code()),
            meaning(report.state()),
            report.story().map(ReceiptPage::story).orElse(null),
            report.checks().stream()
                .map(
                    check ->
                        new Check(
                            check.result().code(), inWords(check.result().code()), check.detail()))
                .toList(),
            report.anchor().orElse(null)));
  }

  private static Story story(DecisionStory story) {
    return new Story(
        story.decision(),
        story.headline(),
        story.steps().stream()
            .map(
                step ->
                    new Step(
                        step.title(),
                        step.at(),
                        step.at() == null ? "" : TIME.format(step.at()),
                        step.facts(),
                        !step.parameters().isEmpty(),
                        step.parameters(),
                        !step.sentences().isEmpty(),
                        step.sentences()))
            .toList());
  }

  private static String inWords(String code) {
    return switch (code) {
      case "verified" -> "Verified";
      case "self_consistent" -> "Self-consistent";
      case "absent" -> "Not anchored";
      case "not_proven" -> "Not proven";
      default -> "Failed";
    };
  }

  private static String meaning(Assurance state) {
    return switch (state) {
      case VERIFIED ->
          "The records below were checked against a key or an anchor from outside the evidence.";
      case SELF_CONSISTENT ->
          "The records below agree with each other, but at least one rests on no key from outside the evidence. A forger could have made it.";
      case ABSENT ->
          "The records below agree with each other, but they are not proven: no trusted anchor covers all of them. They may be too new for one, or a forger may have made them.";
      case FAILED -> "A check has failed, so this page shows none of the decision's values.";
    };
  }
}
