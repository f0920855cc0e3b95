/**
 * The values that every side of a payment shares. An {@link dev.boundpermit.core.Action} is what an
 * agent asks to have done, and a permit is bound to its digest. A {@link
 * dev.boundpermit.core.Request} carries the action and the permit to the API, which answers with a
 * {@link dev.boundpermit.core.Response}. The issuer, the verifier and the decider all build on this
 * module, and it depends on none of them.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
