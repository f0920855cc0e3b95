package dev.boundpermit.cli.cases;

import dev.boundpermit.decider.Explanation;
import java.time.OffsetDateTime;
import org.jspecify.annotations.Nullable;

/**
 * The first step of a case that did not give what it expected.
 *
 * @param repetition which of the step's calls it was, counted from 1
 * @param explanation how the decision came about, if the step asked for one
 */
public record CaseFailure(
    int line,
    int repetition,
    int repeat,
    OffsetDateTime at,
    String expected,
    String actual,
    @Nullable Explanation explanation) {}
