/**
 * The data that one verification passes from step to step. Each record is the result of a step, so
 * a later step cannot be called without the earlier one's result. The steps, the fetching code, the
 * audit log and recordings all share these types, and none of them is a verdict: only the root
 * package can build one.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.context;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
