/**
 * Text that comes from outside. This package decodes it strictly, recognizes common typing mistakes
 * and misplaced secrets, and quotes it so that a message is safe to print. The rest of the project
 * builds on it. It is not a public API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.text;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
