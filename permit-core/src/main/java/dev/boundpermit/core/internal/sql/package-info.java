/**
 * Access to SQLite, PostgreSQL and MySQL, with commits that are durable before they return. The
 * verifier's store, the issuer's status registry and the decider share it. It is not a public API,
 * and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.sql;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
