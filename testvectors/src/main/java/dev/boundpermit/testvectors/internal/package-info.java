/** Runs conformance cases for the command. The JSON is the contract; these classes may change. */
@NullMarked
@CheckReturnValue
package dev.boundpermit.testvectors.internal;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
