/** What the trust's rules and those in code share. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.rule;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
