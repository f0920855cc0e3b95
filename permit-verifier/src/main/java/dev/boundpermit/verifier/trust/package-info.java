/**
 * The settings that say whom an API trusts: which issuers of permits, for which types of action,
 * and within which limits. Load a {@link dev.boundpermit.verifier.trust.Trust} from a file or build
 * one in code, and give it to the verifier, whose steps check each request against it.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.trust;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
