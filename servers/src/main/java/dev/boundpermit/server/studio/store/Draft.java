package dev.boundpermit.server.studio.store;

import java.time.Instant;

/**
 * One revision of a draft of the policies.
 *
 * @param base the version that was in force when the draft began, or was last brought up to date
 * @param backtest the result of its latest backtest as JSON, or empty
 */
public record Draft(
    long id,
    String name,
    String base,
    long revision,
    String savedBy,
    Instant savedAt,
    String yaml,
    String backtest) {}
