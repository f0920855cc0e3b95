/**
 * Reads policy files into rules, and matches an action's parameters against a rule.
 *
 * <p>{@code PolicyReader} turns a file into {@code Rules}, or lists what is wrong with it. {@code
 * Rules} has a canonical JSON form, the <em>snapshot</em>, whose SHA-256 is the policy version.
 * This package knows nothing of callers, spending or databases, and uses no other package of the
 * decider.
 */
@NullMarked
package dev.boundpermit.decider.internal.policy;

import org.jspecify.annotations.NullMarked;
