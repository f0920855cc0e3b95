package dev.boundpermit.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.decider.internal.engine.Rehearsal;
import dev.boundpermit.decider.internal.engine.Trial;
import dev.boundpermit.decider.internal.ledger.CallerText;
import dev.boundpermit.decider.internal.policy.Rules;
import dev.boundpermit.decider.internal.store.DeciderFailure;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.store.DeciderTransaction;
import dev.boundpermit.decider.internal.store.LedgerReader;
import dev.boundpermit.decider.internal.store.PolicyVersionTable;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/**
 * Reads the current and earlier versions of the policies, tries out new ones, and ratifies them. To
 * ratify a version is to put it in force.
 */
public final class Versions {
  private final DeciderStore store;

  Versions(DeciderStore store) {
    this.store = store;
  }

  /** Returns the policies in force. */
  public PolicySet current() {
    return new PolicySet(store.read(DeciderTransaction::rules));
  }

  /** Returns a version that was ratified, or throws {@link DeciderException}. */
  public PolicySet get(String version) {
    return new PolicySet(
        store.read(transaction -> new PolicyVersionTable(transaction).load(version)));
  }

  /** Returns the receipt of every ratification, the oldest first. */
  public List<Receipt> receipts() {
    return store.read(transaction -> new PolicyVersionTable(transaction).ratifications()).stream()
        .map(Receipt::new)
        .toList();
  }

  /**
   * Decides every past request again under other policies, counting the caps and limits from zero,
   * and passes each decision that would differ to {@code otherwise}. It changes nothing.
   *
   * @return how many decisions were made again
   */
  @CanIgnoreReturnValue
  public long rehearse(PolicySet draft, Consumer<Divergence> otherwise) {
    return rehearse(draft, otherwise, unused -> {});
  }

  /**
   * Rehearses as {@link #rehearse(PolicySet, Consumer)} does, and passes to {@code notReplayed}
   * each decision that cannot be made again. Those are denials and dry runs of requests so long
   * that the ledger kept only their start.
   */
  @CanIgnoreReturnValue
  public long rehearse(
      PolicySet draft, Consumer<Divergence> otherwise, Consumer<Decision> notReplayed) {
    return rehearse(draft, otherwise, notReplayed, row -> {});
  }

  /**
   * Rehearses as {@link #rehearse(PolicySet, Consumer, Consumer)} does, and passes the number of
   * each row that it reaches to {@code progress}. To stop it, throw from there.
   */
  @CanIgnoreReturnValue
  public long rehearse(
      PolicySet draft,
      Consumer<Divergence> otherwise,
      Consumer<Decision> notReplayed,
      LongConsumer progress) {
    return new Rehearsal(
            draft.rules,
            (row, would) -> otherwise.accept(new Divergence(row, would)),
            answer -> notReplayed.accept(new Decision(answer)))
        .run(new LedgerReader(store), progress);
  }

  /**
   * Shows how other policies would decide a request now, with what is spent today. It takes for
   * granted that the request would name the right recipient, key and tool, and it changes nothing.
   */
  public Explanation tryOut(PolicySet draft, Caller caller, ActionRequest request) {
    return new Explanation(
        store.read(
            transaction ->
                new Trial(transaction, draft.rules).ofNew(caller.identity.name(), request.data)));
  }

  /**
   * Shows how some policies decide a past request in its own circumstances. A budget that the
   * decision did not record counts as unused, whereas a rehearsal counts them all. It is empty for
   * a request of which only the start was kept.
   */
  public Optional<Explanation> replay(PastDecision decision, PolicySet policies) {
    return CallerText.canReplay(decision.row)
        ? Optional.of(
            new Explanation(
                store.read(
                    transaction -> new Trial(transaction, policies.rules).ofPast(decision.row))))
        : Optional.empty();
  }

  /**
   * Puts policies in force on every node, and revokes the status-checked permits whose rule
   * changes.
   *
   * @param name who ratifies
   * @throws DeciderException if they are in force already
   */
  @CanIgnoreReturnValue
  public Receipt ratify(PolicySet policies, String name) {
    return ratify(policies, Actor.named(name));
  }

  /**
   * Ratifies as an actor. If the policies in force have {@code second_admin}, two principals with
   * the role {@code admin} must make this call for the same version.
   *
   * @throws DeciderException of the kind {@code AWAITS_SECOND_ADMIN}, for the first of the two
   */
  @CanIgnoreReturnValue
  public Receipt ratify(PolicySet policies, Actor by) {
    return by.write(
        store,
        transaction ->
            new Receipt(new PolicyVersionTable(transaction).ratify(policies.rules, by.identity)),
        Role.ADMIN);
  }

  /**
   * Puts policies in force only if the version in force is still {@code replaces}. Use it to be
   * sure that nobody has changed the policies since you compared them.
   */
  @CanIgnoreReturnValue
  public Receipt ratify(PolicySet policies, String name, String replaces) {
    return ratify(policies, Actor.named(name), replaces);
  }

  /** Does what {@link #ratify(PolicySet, String, String)} does, as an actor. */
  @CanIgnoreReturnValue
  public Receipt ratify(PolicySet policies, Actor by, String replaces) {
    return by.write(
        store,
        transaction -> {
          String inForce = Objects.requireNonNullElse(transaction.version(), Rules.NONE.version());
          if (!replaces.equals(inForce)) {
            throw DeciderFailure.conflict(
                "the version in force is " + inForce + ", not " + quote(replaces));
          }
          return new Receipt(
              new PolicyVersionTable(transaction).ratify(policies.rules, by.identity));
        },
        Role.ADMIN);
  }
}
