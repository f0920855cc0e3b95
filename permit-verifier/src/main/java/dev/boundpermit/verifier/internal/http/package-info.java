/**
 * What every HTTP recipient shares, free of any framework's types: which requests need a permit,
 * and how a stored response is repeated. The servlet filter and the proxy translate their requests
 * and ask here. This package is not API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.http;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
