package dev.boundpermit.server.studio.pages;

import dev.boundpermit.server.studio.store.DecisionIndex;
import dev.boundpermit.server.studio.store.IndexFollower;

/** The index of past decisions, brought up to date for a page. */
public record History(DecisionIndex index, IndexFollower follower) {
  /** Returns what a page must say of the rows that are not indexed yet, or nothing. */
  String refresh() {
    long behind = follower.catchUp();
    return behind == 0
        ? ""
        : "The Studio is still reading the ledger, and this page lacks its latest "
            + Shown.count(behind, "row")
            + '.';
  }
}
