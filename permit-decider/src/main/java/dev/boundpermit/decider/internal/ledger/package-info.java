/**
 * Defines the rows of the ledger, and checks a sequence of them.
 *
 * <p>The ledger is the append-only record of all that the decider does. Each row holds the hash of
 * the row before it, and may be signed. The row of a permitted action is called an <em>intent</em>.
 * The row of an action that waits for a person's approval is called a <em>proposal</em>.
 *
 * <p>Nothing here opens a database, so an auditor can check an exported file with nothing else. The
 * {@code store} package writes and reads the rows.
 */
@NullMarked
package dev.boundpermit.decider.internal.ledger;

import org.jspecify.annotations.NullMarked;
