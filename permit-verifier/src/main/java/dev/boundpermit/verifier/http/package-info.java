/** What a recipient answers. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.http;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
