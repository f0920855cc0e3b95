/** Where permits are used up, and their results kept. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.store;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
