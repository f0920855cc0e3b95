/**
 * Tries a policy file out, for {@code permit decider test} and {@code explain}. It reads a file of
 * cases, and runs each on a real decider whose database is then deleted. No rule of a policy is
 * evaluated here.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.cli.cases;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
