/**
 * Writes an audit event for each verification and each completed action, and sends it to the user's
 * sinks. It knows whether a sink is failing, so that the verifier can stop until it works again,
 * and it limits how many events unauthenticated requests can cause.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.audit;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
