/**
 * The Ed25519 keys with which issuers sign permits, agents sign requests, and APIs sign
 * confirmations and audit logs. A key is read from a JWK or from PEM, and is validated in full when
 * it is loaded.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.key;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
