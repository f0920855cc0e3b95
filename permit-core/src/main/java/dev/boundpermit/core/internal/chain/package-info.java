/**
 * The signed hash chain, in which each record holds the hash of the one before it. An API's audit
 * log and the decider's ledger are both such chains. It is not a public API, and may change in any
 * release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.chain;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
