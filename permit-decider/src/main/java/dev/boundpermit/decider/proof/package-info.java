/**
 * Checks what a decider has proven about its ledger, with no database: anchors, the proofs under
 * them, and the evidence of one decision. Start with {@link
 * dev.boundpermit.decider.proof.ProofVerifier}.
 */
@NullMarked
package dev.boundpermit.decider.proof;

import org.jspecify.annotations.NullMarked;
