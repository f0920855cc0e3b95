package dev.boundpermit.server.decider;

import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.server.body.BodyReader;
import dev.boundpermit.verifier.internal.http.UnreadableRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Divides the service's memory, its 200 threads and its 16 connections to PostgreSQL among callers.
 * Admins and approvers have their own part of each, which no agent or auditor can use. Within a
 * part, one key may have two fifths.
 */
final class Capacity {
  static final int MAX_BODY_BYTES = 1024 * 1024;

  /** What it takes to read and parse the largest row that a body can put in the ledger. */
  private static final long STORED_ROW_BYTES = 16L * MAX_BODY_BYTES;

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  /** Calls that are arriving or waiting for their turn, and large answers that are leaving. */
  private final FairShare agentBytes = FairShare.ofHeap(8);

  /** The same for callers with no key. */
  private final FairShare publicBytes = FairShare.ofHeap(16);

  private final BodyReader agentBodies;
  private final BodyReader adminBodies;

  private final FairShare agentParsing = FairShare.ofHeap(2);

  /** Writes share one connection. The kill switch waits for those that are running. */
  private final CallQueue agentWrites = queue(40, agentParsing);

  // A read takes a connection of its own. At most four, six and four of these do so at once.
  private final CallQueue agentReads = queue(5, new FairShare(0));
  private final CallQueue publicReads = queue(8, new FairShare(0));

  private final CallQueue adminReads = queue(5, new FairShare(0));

  /** An agent chooses how long its proposals take to read, so the kill switch waits for no read. */
  private final CallQueue adminWrites = queue(32, FairShare.ofHeap(8));

  Capacity(Duration bodyTimeout) {
    agentBodies = new BodyReader(agentBytes, MAX_BODY_BYTES, bodyTimeout);
    adminBodies = new BodyReader(new FairShare(8L * MAX_BODY_BYTES), MAX_BODY_BYTES, bodyTimeout);
  }

  BodyReader readerFor(KeyHolder holder) {
    return holder.role().mayApprove() ? adminBodies : agentBodies;
  }

  /**
   * Returns the memory to set aside for a write whose body costs this much to parse. A small body
   * can name a large row of the ledger, as a retry or a report does. A small heap needs less for
   * that, since it takes no body that makes the largest rows.
   */
  long costOfWrite(KeyHolder holder, long bodyCost) {
    return holder.role().mayApprove()
        ? bodyCost
        : Math.max(bodyCost, Math.min(STORED_ROW_BYTES, agentParsing.share() / 4));
  }

  CallQueue queueFor(@Nullable KeyHolder holder, boolean writes) {
    if (holder == null) {
      return publicReads;
    } else if (holder.role().mayApprove()) {
      return writes ? adminWrites : adminReads;
    }
    return writes ? agentWrites : agentReads;
  }

  /**
   * Counts memory that a GET holds while it waits for its turn, or until its answer has left. An
   * admin's is not counted, so that reading can never get the kill switch refused.
   *
   * @throws Problem if the caller's share is in use
   */
  FairShare.Claim hold(@Nullable KeyHolder holder, String caller, long bytes) {
    FairShare pool = holder == null ? publicBytes : agentBytes;
    FairShare.Claim claim = pool.claim(caller);
    boolean isAdmin = holder != null && holder.role().mayApprove();
    FairShare.Shortage shortage = claim.resize(isAdmin ? 0 : Math.min(bytes, pool.share()));
    if (shortage != null) {
      // Callers with no key share one name, so none of them is told that the excess is its own.
      throw Problem.of(holder == null ? UnreadableRequest.BUSY : UnreadableRequest.of(shortage));
    }
    return claim;
  }

  /** Refuses the bodies that have not arrived. */
  void stop() {
    agentBodies.stop();
    adminBodies.stop();
  }

  private static CallQueue queue(int threads, FairShare memory) {
    return new CallQueue(new FairShare(threads), memory, LONGEST_WAIT);
  }
}
