/**
 * The Merkle tree of RFC 6962, and the C2SP formats in which its roots and proofs are published.
 * Nothing here knows of a database, or of what a row means.
 */
@NullMarked
package dev.boundpermit.decider.internal.tlog;

import org.jspecify.annotations.NullMarked;
