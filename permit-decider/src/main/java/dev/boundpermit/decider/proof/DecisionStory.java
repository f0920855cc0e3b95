package dev.boundpermit.decider.proof;

import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What the evidence of a decision tells, in order and in plain words. Every value is read from a
 * row or a rule that was checked. The wording may change.
 *
 * @param decision the number of the decision's row
 * @param headline what came of the request, with no text of any caller's in it
 */
public record DecisionStory(long decision, String headline, List<Step> steps) {
  /**
   * One thing that happened.
   *
   * @param title has no text of any caller's in it
   * @param at null for the rule, which has no time
   * @param parameters the action's parameters, whose names and values are the caller's
   */
  public record Step(
      String title,
      @Nullable Instant at,
      List<Fact> facts,
      List<Fact> parameters,
      List<String> sentences) {}

  /** A value, which may be any text that a caller has sent, and what it is. */
  public record Fact(String label, String value) {}
}
