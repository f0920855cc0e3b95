package dev.boundpermit.decider.internal.engine;

import java.util.List;

/**
 * The contents of an {@code Explanation}.
 *
 * @param passed what the checks saw before one of them decided
 */
public record ExplainedDecision(String version, List<CheckLog.Entry> passed, PolicyResult result) {}
