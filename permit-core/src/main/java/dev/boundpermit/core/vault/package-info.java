/**
 * Signs with a key that stays in the transit engine of HashiCorp Vault or OpenBao. A {@link
 * dev.boundpermit.core.vault.VaultSigner} fits wherever a key in a file does.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.vault;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
