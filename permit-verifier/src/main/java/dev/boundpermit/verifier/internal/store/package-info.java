/**
 * What the built-in consume stores share, including the Redis store in its own module: retention,
 * purging, background maintenance, and the guard that keeps a store which lost records from
 * granting their permits again. It depends on the contract of a store, and on no particular
 * database. This package is not API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.store;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
