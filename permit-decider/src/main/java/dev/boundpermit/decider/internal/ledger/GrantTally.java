package dev.boundpermit.decider.internal.ledger;

import dev.boundpermit.decider.Actor;
import dev.boundpermit.decider.internal.policy.Quorum;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Counts a proposal's grants against what its action needs, under the principals in force.
 *
 * @param needs the quorums of the {@code approval} entries that hold. If there are none, one grant
 *     by anyone is enough, as at tier 3.
 */
public record GrantTally(List<Quorum> needs, List<Grant> grants, PrincipalDirectory principals) {
  /** One grant, and the number of its row. */
  public record Grant(long seq, ActorIdentity by) {
    public static Grant recorded(LedgerRow row) {
      return new Grant(row.seq(), ActorIdentity.recorded(row));
    }
  }

  /** Returns the quorums that a proposal's or a decision's row records. */
  public static List<Quorum> needs(LedgerRow row) {
    return row.has("needs")
        ? row.objects("needs").stream()
            .map(
                need ->
                    new Quorum(
                        (int) Math.min(need.count("count"), Integer.MAX_VALUE),
                        need.optionalString("from").orElse(null)))
            .toList()
        : List.of();
  }

  /** Returns the row's member that records these quorums, or null if there are none. */
  public static @Nullable List<Map<String, Object>> json(List<Quorum> needs) {
    return needs.isEmpty() ? null : needs.stream().map(GrantTally::json).toList();
  }

  private static Map<String, Object> json(Quorum need) {
    BigInteger count = BigInteger.valueOf(need.count());
    return need.group() == null
        ? Map.of("count", count)
        : Map.of("count", count, "from", need.group());
  }

  public GrantTally with(Grant another) {
    return new GrantTally(
        needs, Stream.concat(grants.stream(), Stream.of(another)).toList(), principals);
  }

  public boolean isEnough() {
    return needs.isEmpty()
        ? grants.stream().anyMatch(this::counts)
        : needs.stream().allMatch(need -> given(need) >= need.count());
  }

  /** Returns how many different approvers have granted and fit a quorum. */
  public int given(Quorum need) {
    return (int)
        grants.stream()
            .filter(grant -> fits(grant, need))
            .map(GrantTally::approver)
            .distinct()
            .count();
  }

  /** Tells whether a grant counts toward anything that the action needs. */
  public boolean counts(Grant grant) {
    return needs.isEmpty()
        ? !grant.by().isPrincipal() || fits(grant, new Quorum(1, null))
        : needs.stream().anyMatch(need -> fits(grant, need));
  }

  /** Tells whether the same approver has a grant that counts already. */
  public boolean repeats(Grant grant) {
    return grants.stream()
        .anyMatch(earlier -> counts(earlier) && approver(earlier).equals(approver(grant)));
  }

  /** Returns the names of those whose grants count. */
  public List<String> names() {
    return grants.stream().filter(this::counts).map(grant -> grant.by().name()).distinct().toList();
  }

  /** Says for people what is still missing. It is empty if there is no quorum to say it of. */
  public String missing() {
    return needs.stream()
        .filter(need -> given(need) < need.count())
        .map(need -> need.inWords() + (given(need) == 0 ? "" : " (it has " + given(need) + ')'))
        .collect(Collectors.joining(", and "));
  }

  private boolean fits(Grant grant, Quorum need) {
    return switch (grant.by().kind()) {
      case NAMED -> false;
      case ADMIN_KEY -> need.group() == null;
      case PRINCIPAL ->
          principals
              .author(grant.by(), grant.seq())
              .filter(principal -> principal.role().mayApprove())
              .filter(
                  principal ->
                      need.group() == null || principal.settings().groups().contains(need.group()))
              .isPresent();
    };
  }

  /** Nothing shows that two admin keys belong to two people, so all of them are one approver. */
  private static ActorIdentity approver(Grant grant) {
    return new ActorIdentity(
        grant.by().kind(),
        grant.by().kind() == Actor.Kind.ADMIN_KEY ? "" : grant.by().name(),
        null);
  }
}
