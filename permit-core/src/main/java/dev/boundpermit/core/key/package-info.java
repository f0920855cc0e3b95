/** Ed25519 keys, read from JWK or PEM and validated in full. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.key;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
