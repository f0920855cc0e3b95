/**
 * Consume stores, which remember the permits that were used, so that each is acted on at most once.
 * At step 13 the verifier writes a reservation for the permit. The record is open until the
 * application's result, called its completion, is added. It is settled once that result says for
 * certain whether the action was carried out. This package has the interface that every store
 * implements, and the stores for memory, SQLite, PostgreSQL, MySQL and MariaDB.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
