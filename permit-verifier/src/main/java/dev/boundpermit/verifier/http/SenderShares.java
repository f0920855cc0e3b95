package dev.boundpermit.verifier.http;

import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;

/** Divides the gate's memory, and the threads that wait for bodies, among senders. */
final class SenderShares {
  private final FairShare memory = FairShare.ofHeap(2);
  private final FairShare signedThreads;

  /**
   * For heads whose signature fails or cannot be checked yet. Step 7 comes before step 8 and needs
   * the body, so they have no verdict until that has arrived.
   */
  private final FairShare unsignedThreads;

  /**
   * What one request may claim.
   *
   * @param isSigned whether the sender has proved who it is
   */
  record Sender(FairShare.Claim memory, FairShare.Claim thread, boolean isSigned) {
    /** Only a sender who is known can be told that the excess is its own. */
    UnreadableRequest faultFor(FairShare.Shortage shortage) {
      return shortage == FairShare.Shortage.SHARE_IN_USE && !isSigned
          ? UnreadableRequest.BUSY
          : UnreadableRequest.of(shortage);
    }
  }

  SenderShares(int threads) {
    signedThreads = new FairShare(threads);
    unsignedThreads = new FairShare(Math.max(2, threads / 2));
  }

  /**
   * Charges a head that has no failure to its permit's subject. Unsigned heads have shares of their
   * own, so that a copy of the permit alone takes nothing from the requests that its holder signs.
   */
  Sender of(PermitVerifier.HeadCheck head) {
    Permit permit = head.permit().orElseThrow();
    boolean isSigned = head.presented().isPresent();
    String name = Digests.ofTuple(permit.issuer(), permit.subject(), Boolean.toString(isSigned));
    return new Sender(
        memory.claim(name), (isSigned ? signedThreads : unsignedThreads).claim(name), isSigned);
  }

  /** Charges a request to one share that all senders have together. */
  Sender anyone() {
    return new Sender(memory.claim(""), signedThreads.claim(""), false);
  }
}
