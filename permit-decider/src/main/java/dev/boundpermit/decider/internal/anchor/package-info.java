/**
 * Signs anchors over the ledger, and gathers the proofs and the evidence that rest on them. The
 * package {@code proof} checks those.
 */
@NullMarked
package dev.boundpermit.decider.internal.anchor;

import org.jspecify.annotations.NullMarked;
