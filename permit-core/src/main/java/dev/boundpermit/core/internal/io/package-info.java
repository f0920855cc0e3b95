/**
 * Files that are private and survive a power cut, lines of JSON, and background threads. The logs,
 * the stores and the decider share them. It is not a public API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.io;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
