/**
 * The HTTP side of a permit: request signatures (RFC 9421), body digests (RFC 9530), and the
 * decoding of URLs. The issuer's module signs with this code and the verifier checks with it, so
 * the two cannot disagree. It is not a public API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.http;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
