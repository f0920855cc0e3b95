/**
 * JSON for whatever is signed or decided on. The strict reader refuses any text that two parsers
 * could read differently, and the canonical writer (RFC 8785) gives each value the one spelling
 * that is hashed. It is not a public API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.internal.json;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
