/**
 * Keeps the decider's state in SQLite or PostgreSQL: transactions, tables and migrations.
 *
 * <p>{@code DeciderStore} gives each call a {@code DeciderTransaction}, through which it appends
 * rows to the ledger and uses the {@code Table} classes. The ledger is the record, and the other
 * tables only save reading it again, so {@code TableCheck} and {@code IndexCheck} can compare them
 * with it. The {@code engine} package above decides what to write, and the {@code ledger} package
 * below defines the rows.
 *
 * <p>A <em>node</em> is one open decider. Any number of nodes may share a database.
 */
@NullMarked
package dev.boundpermit.decider.internal.store;

import org.jspecify.annotations.NullMarked;
