/**
 * Turns an OpenAPI file into a trust file and policies, for {@code permit init}. It starts at
 * {@link dev.boundpermit.cli.openapi.Translation}: each operation gets a layout, which says how its
 * requests become actions, and bounds from its schemas. Whatever cannot be expressed is closed or
 * noted. Nothing here opens a connection, or reads a file.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.cli.openapi;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
