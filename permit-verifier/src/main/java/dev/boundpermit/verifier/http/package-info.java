/**
 * What every HTTP recipient shares, free of any framework's types. {@link
 * dev.boundpermit.verifier.http.PermitGate} decides which requests need a permit, reads their
 * bodies within limits, answers refusals and repeats, and stores what the application's response
 * means. The servlet filter, the proxy and the adapters for WebFlux and Jakarta REST only translate
 * to and from it, and an adapter of your own can do the same.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.http;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
