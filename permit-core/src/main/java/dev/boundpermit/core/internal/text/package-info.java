/** Strict decoding and safe display of text. Not API: it may change in any release. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.text;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
