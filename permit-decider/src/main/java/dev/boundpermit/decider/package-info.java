/**
 * The public API of the decider, which decides whether an agent may take an action.
 *
 * <p>Start at {@link dev.boundpermit.decider.Decider}. It checks each request against the policies,
 * reserves the money that the action will cost, asks a person where a policy says so, and mints the
 * permit that the agent shows to the recipient. It writes every decision and outcome to the ledger,
 * an append-only chain of hashed rows.
 *
 * <p>The classes here check their arguments and hand the work to the {@code internal} packages,
 * which are not exported.
 */
@NullMarked
package dev.boundpermit.decider;

import org.jspecify.annotations.NullMarked;
