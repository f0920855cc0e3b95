/**
 * What the issuer and the agent need. {@link dev.boundpermit.issuer.PermitIssuer} mints a permit
 * for a decision that was made elsewhere. The agent signs its request with {@link
 * dev.boundpermit.issuer.RequestSigner}, or has {@link dev.boundpermit.issuer.PermitClient} sign
 * it, send it and check the API's signed confirmation. This module and the verifier do not depend
 * on each other.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.issuer;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
