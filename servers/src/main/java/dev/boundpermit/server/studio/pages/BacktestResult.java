package dev.boundpermit.server.studio.pages;

import static dev.boundpermit.core.internal.json.JsonValues.members;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.boundpermit.decider.Decision;
import dev.boundpermit.decider.PolicySet;
import dev.boundpermit.decider.Reason;
import dev.boundpermit.server.studio.store.Draft;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What a backtest has found. It is stored with its draft, as JSON.
 *
 * @param version the draft's version when it ran
 * @param latest the last few decisions that would change
 * @param failure why it did not finish, or empty
 */
record BacktestResult(
    String version,
    long finishedAt,
    long decisions,
    long notReplayed,
    List<Direction> directions,
    List<Change> latest,
    String failure) {
  private static final ObjectMapper JSON = new ObjectMapper();

  record Direction(Decision.Kind from, Decision.Kind to, long count) {}

  record Change(
      long id,
      long at,
      String caller,
      String type,
      Decision.Kind from,
      Decision.Kind to,
      Reason reason) {}

  static Optional<BacktestResult> of(Draft draft) {
    try {
      return draft.backtest().isEmpty()
          ? Optional.empty()
          : Optional.of(JSON.readValue(draft.backtest(), BacktestResult.class));
    } catch (JsonProcessingException e) {
      throw new IllegalStateException("the stored backtest cannot be read", e);
    }
  }

  String json() {
    return JSON.valueToTree(this).toString();
  }

  Map<String, @Nullable Object> shown(@Nullable PolicySet draftNow) {
    long changed = directions.stream().mapToLong(Direction::count).sum();
    return members(
        "isStale",
        draftNow == null || !draftNow.version().equals(version),
        "at",
        Shown.time(Instant.ofEpochMilli(finishedAt)),
        "failure",
        failure,
        "summary",
        (changed == 0 ? "None" : String.format(Locale.ENGLISH, "%,d", changed))
            + " of "
            + Shown.count(decisions, "past decision")
            + " would change.",
        "notReplayed",
        notReplayed == 0 ? "" : Shown.count(notReplayed, "request"),
        "directions",
        directions.stream()
            .map(
                one ->
                    members(
                        "from",
                        Shown.verdict(one.from()),
                        "to",
                        Shown.verdict(one.to()),
                        "isSame",
                        one.from() == one.to(),
                        "count",
                        Shown.count(one.count(), "decision")))
            .toList(),
        "hasChanges",
        changed > 0,
        "isCut",
        changed > latest.size(),
        "changes",
        latest.stream()
            .map(
                one ->
                    members(
                        "id",
                        one.id(),
                        "at",
                        Shown.time(Instant.ofEpochMilli(one.at())),
                        "caller",
                        one.caller(),
                        "type",
                        one.type(),
                        "from",
                        Shown.verdict(one.from()),
                        "to",
                        Shown.verdict(one.to()),
                        "reason",
                        one.reason().inWords()))
            .toList());
  }
}
