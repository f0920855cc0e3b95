package dev.boundpermit.server.decider;

import dev.boundpermit.core.internal.body.FairShare;
import dev.boundpermit.server.body.BodyReader;
import dev.boundpermit.server.decider.BearerKeys.Holder;
import dev.boundpermit.server.decider.BearerKeys.Role;
import dev.boundpermit.servlet.internal.UnreadableRequest;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * Divides the service's memory, its 200 threads and its 16 connections to PostgreSQL among callers.
 * Admins have their own part of each, which no agent can use. Within a part, one key may have two
 * fifths.
 */
final class Capacity {
  static final int MAX_BODY_BYTES = 1024 * 1024;

  private static final Duration LONGEST_WAIT = Duration.ofSeconds(30);

  /** Bodies that are arriving or waiting for their turn, and large answers that are leaving. */
  private final FairShare agentBytes = FairShare.ofHeap(8);

  private final BodyReader agentBodies;
  private final BodyReader adminBodies;

  /** Writes share one connection, however many they are. */
  private final CallQueue agentWrites = queue(128, FairShare.ofHeap(2));

  // A read takes a connection of its own. At most four and seven of these run at once.
  private final CallQueue agentReads = queue(5, new FairShare(0));
  private final CallQueue publicReads = queue(8, new FairShare(0));

  private final CallQueue adminCalls = queue(32, FairShare.ofHeap(8));

  Capacity(Duration bodyTimeout) {
    agentBodies = new BodyReader(agentBytes, MAX_BODY_BYTES, bodyTimeout);
    adminBodies = new BodyReader(new FairShare(8L * MAX_BODY_BYTES), MAX_BODY_BYTES, bodyTimeout);
  }

  BodyReader readerFor(Holder holder) {
    return holder.role() == Role.ADMIN ? adminBodies : agentBodies;
  }

  CallQueue queueFor(@Nullable Holder holder, boolean writes) {
    if (holder == null) {
      return publicReads;
    } else if (holder.role() == Role.ADMIN) {
      return adminCalls;
    }
    return writes ? agentWrites : agentReads;
  }

  /**
   * Counts an answer until it has left, since a caller who does not read could pile them up.
   *
   * @throws Problem if the caller's share is in use
   */
  FairShare.Claim holdAnswer(String caller, long bytes) {
    FairShare.Claim claim = agentBytes.claim(caller);
    FairShare.Shortage shortage = claim.resize(Math.min(bytes, agentBytes.share()));
    if (shortage != null) {
      throw Problem.of(UnreadableRequest.of(shortage));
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
