package dev.boundpermit.decider.refunds;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.Approval.State;
import dev.boundpermit.decider.Role;
import dev.boundpermit.decider.refunds.RefundRules.Entry;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Principals and approvals as the manual describes them. */
final class ApprovalsModel {
  record Member(Role role, Set<String> groups) {}

  /** Someone who answers a proposal. */
  record Approver(Actor.Kind kind, String name) {
    /** All admin keys count as one approver. */
    Approver counted() {
      return kind == Actor.Kind.ADMIN_KEY ? new Approver(kind, "") : this;
    }
  }

  static final class Proposal {
    final long id;
    final Refund refund;
    final Instant expiresAt;
    final Set<Approver> grants = new HashSet<>();

    /** It is null while the proposal is pending or granted. */
    State ended;

    Proposal(long id, Refund refund, Instant expiresAt) {
      this.id = id;
      this.refund = refund;
      this.expiresAt = expiresAt;
    }
  }

  final Map<String, Member> members = new HashMap<>();
  final List<Proposal> proposals = new ArrayList<>();

  void propose(long id, Refund refund, RefundRules rules, Instant now) {
    Duration life =
        rules.entriesFor(refund).stream()
            .map(Entry::expires)
            .max(Duration::compareTo)
            .orElseThrow();
    proposals.add(new Proposal(id, refund, now.plus(life)));
  }

  /** What has expired stays expired, even if the clock then steps back. */
  void expire(Instant now) {
    end(proposal -> !now.isBefore(proposal.expiresAt), State.EXPIRED);
  }

  void set(String name, Member member) {
    members.put(name, member);
    if (member.role() != Role.DECIDE) {
      end(proposal -> proposal.refund.agent().equals(name), State.CANCELLED);
    }
  }

  /** A principal who is added again under this name inherits none of its grants. */
  void remove(String name) {
    members.remove(name);
    proposals.forEach(proposal -> proposal.grants.remove(new Approver(Actor.Kind.PRINCIPAL, name)));
    end(proposal -> proposal.refund.agent().equals(name), State.CANCELLED);
  }

  private void end(Predicate<Proposal> which, State how) {
    proposals.stream()
        .filter(proposal -> proposal.ended == null && which.test(proposal))
        .forEach(proposal -> proposal.ended = how);
  }

  State state(Proposal proposal, RefundRules rules) {
    if (proposal.ended != null) {
      return proposal.ended;
    }
    List<Entry> entries = rules.entriesFor(proposal.refund);
    List<Approver> grants = proposal.grants.stream().filter(by -> mayGrant(by, proposal)).toList();
    return !grants.isEmpty()
            && entries.stream()
                .allMatch(
                    entry -> grants.stream().filter(by -> fits(by, entry)).count() >= entry.count())
        ? State.GRANTED
        : State.PENDING;
  }

  boolean mayAnswer(Approver by) {
    return by.kind() != Actor.Kind.PRINCIPAL
        || has(by.name(), Role.APPROVE)
        || has(by.name(), Role.ADMIN);
  }

  /** Tells whether a grant would count toward anything, and is this approver's first. */
  boolean acceptsGrant(Approver by, Proposal proposal, RefundRules rules) {
    List<Entry> entries = rules.entriesFor(proposal.refund);
    return state(proposal, rules) == State.PENDING
        && mayGrant(by, proposal)
        && !proposal.grants.contains(by.counted())
        && (entries.isEmpty() || entries.stream().anyMatch(entry -> fits(by, entry)));
  }

  boolean has(String name, Role role) {
    return members.containsKey(name) && members.get(name).role() == role;
  }

  boolean isIn(String name, String group) {
    return members.containsKey(name) && members.get(name).groups().contains(group);
  }

  private boolean mayGrant(Approver by, Proposal proposal) {
    return mayAnswer(by) && !by.name().equals(proposal.refund.agent());
  }

  private boolean fits(Approver by, Entry entry) {
    return switch (by.kind()) {
      case NAMED -> false;
      case ADMIN_KEY -> entry.from().isEmpty();
      case PRINCIPAL -> entry.from().isEmpty() || isIn(by.name(), entry.from());
    };
  }
}
