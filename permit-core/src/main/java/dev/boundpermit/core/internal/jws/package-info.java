/**
 * The signed tokens: permits, confirmations and status lists, each of which is a compact JWS. This
 * package has their strict parser, and the constants on which those who sign them and those who
 * check them must agree. It is not a public API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.jws;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
