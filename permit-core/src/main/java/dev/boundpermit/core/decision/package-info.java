/**
 * Decision references. A reference names one row of a decider's ledger by its digest, and an
 * auditor uses this package to look for that row in an export of the ledger.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.decision;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
