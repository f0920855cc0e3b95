/**
 * Finds what the trust names by URL: the key sets of issuers and presenters, and the status lists
 * that say which permits are revoked. It downloads them within limits of time and size, keeps the
 * last good copy, and answers the questions of steps 2, 8 and 10 from that copy.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.fetch;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
