/**
 * Reads request bodies on Jetty with no thread, under a deadline and within a memory budget. The
 * proxy and the decider's service both use it.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.server.body;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
