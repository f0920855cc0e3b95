package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;
import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Amount;
import dev.boundpermit.decider.Approval;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.Explanation;
import dev.boundpermit.server.studio.store.IndexedDecision;
import dev.boundpermit.server.studio.web.Problem;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Currency;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Puts values into the form in which every page shows them. */
final class Shown {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("d MMM uuuu, HH:mm 'UTC'", Locale.ENGLISH)
          .withZone(ZoneOffset.UTC);

  /** A time, which the page's script puts into the reader's own zone. */
  record Moment(Instant iso, String text) {}

  /**
   * A word with a colour.
   *
   * @param tone good, wary, bad or plain
   */
  record Badge(String text, String tone) {}

  private Shown() {}

  static Moment time(Instant at) {
    return new Moment(at, TIME.format(at));
  }

  /** Nothing is rounded. A currency gets at least its usual decimal places. */
  static String amount(BigDecimal value, String dimension) {
    if (dimension.equals("calls")) {
      return count(value.longValue(), "call");
    }
    int usual;
    try {
      usual = Currency.getInstance(dimension).getDefaultFractionDigits();
    } catch (IllegalArgumentException notInIso4217) {
      usual = 0;
    }
    int places = Math.max(Math.max(0, usual), value.stripTrailingZeros().scale());
    return String.format(Locale.ENGLISH, "%,." + places + "f %s", value, dimension);
  }

  static String amount(@Nullable Amount cost) {
    return cost == null ? "" : amount(cost.value(), cost.currency());
  }

  /** Returns a clause of the decider's as a sentence, or nothing for nothing. */
  static String sentence(String clause) {
    return clause.isEmpty() ? "" : Problem.sentence(clause);
  }

  static String count(long number, String noun) {
    return String.format(Locale.ENGLISH, "%,d %s%s", number, noun, number == 1 ? "" : "s");
  }

  static Badge verdict(Decision.Kind kind) {
    return switch (kind) {
      case PERMITTED -> new Badge("Permitted", "good");
      case DENIED -> new Badge("Denied", "bad");
      case PROPOSED -> new Badge("Proposed", "wary");
      case DRY_RUN -> new Badge("Dry run", "plain");
      case EXECUTED, FAILED, PENDING, UNKNOWN -> new Badge("Only recorded", "plain");
    };
  }

  static String outcome(IndexedDecision.Outcome outcome) {
    return switch (outcome) {
      case AWAITED -> "Waiting for its report";
      case SUCCEEDED -> "Carried out";
      case FAILED -> "Failed, and still counted";
      case UNKNOWN -> "Outcome unknown";
      case UNREPORTED -> "Never reported";
      case RELEASED -> "Not done, and given back";
    };
  }

  static Badge state(Approval.State state) {
    return switch (state) {
      case PENDING -> new Badge("Waiting", "wary");
      case GRANTED -> new Badge("Granted", "good");
      case USED -> new Badge("Granted and used", "good");
      case DENIED -> new Badge("Denied", "bad");
      case EXPIRED -> new Badge("Expired", "plain");
      case CANCELLED -> new Badge("Withdrawn", "plain");
    };
  }

  static String who(String name, Actor.Kind kind) {
    return switch (kind) {
      case PRINCIPAL -> name;
      case ADMIN_KEY -> "the admin key " + name;
      case NAMED -> quote(name) + " (a typed name)";
    };
  }

  static Map<String, @Nullable Object> decision(IndexedDecision decision) {
    IndexedDecision.Outcome outcome = decision.outcome();
    return members(
        "id", decision.id(),
        "at", time(decision.at()),
        "caller", decision.caller(),
        "type", decision.actionType(),
        "cost", amount(decision.cost()),
        "verdict", verdict(decision.verdict()),
        "note", outcome == null ? decision.reason().inWords() : outcome(outcome));
  }

  static Map<String, @Nullable Object> explanation(Explanation explained) {
    return members(
        "verdict", verdict(explained.kind()),
        "reason", explained.reason().inWords(),
        "detail", sentence(explained.detail()),
        "steps",
            explained.steps().stream().map(Explanation.Step::seen).map(Shown::sentence).toList());
  }
}
