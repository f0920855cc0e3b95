/**
 * The {@code permit} command. Each subcommand parses its options, calls a library or starts one of
 * the servers, and prints the result. Users may rely on its options and its output, but not on
 * these classes.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.cli;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
