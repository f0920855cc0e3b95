/**
 * Runs the conformance cases, which are JSON files of requests and the verdicts that they must get.
 * The {@code permit} command uses this package to run them against our verifier, or to grade
 * another implementation. The JSON format is stable, but these classes may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.testvectors.internal;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
