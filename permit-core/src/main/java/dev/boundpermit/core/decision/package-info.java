/** References to an issuer's decisions, and their check against its ledger's export. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.decision;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
