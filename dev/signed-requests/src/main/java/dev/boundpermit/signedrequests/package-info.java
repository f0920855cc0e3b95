/**
 * Builds permits, signed requests, status lists and confirmations for tests. Each draft starts out
 * valid, and a test changes one thing in it. The verifier's tests and the generator of the
 * conformance vectors both use these classes. They share no format code with the verifier, so a
 * mistake in one cannot hide a mistake in the other.
 */
@NullMarked
package dev.boundpermit.signedrequests;

import org.jspecify.annotations.NullMarked;
