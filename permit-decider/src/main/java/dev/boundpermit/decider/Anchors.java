package dev.boundpermit.decider;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.signing.CheckedSigner;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.internal.anchor.AnchorSchedule;
import dev.boundpermit.decider.internal.anchor.AnchorSigner;
import dev.boundpermit.decider.internal.store.AnchorTable;
import dev.boundpermit.decider.internal.store.DeciderStore;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.proof.Anchor;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Signs {@linkplain Anchor anchors} over the ledger. No two anchors of one origin ever disagree,
 * whichever node signs them. Thread-safe.
 *
 * <p>After the database has lost rows or was restored, signing throws until you call {@link
 * #resume} or {@link #startAnew}, because the lost rows may have been anchored.
 */
public final class Anchors {
  private final DeciderStore store;
  private final @Nullable AnchorSigner signer;
  private final AtomicReference<@Nullable AnchorSchedule> schedule = new AtomicReference<>();

  Anchors(DeciderStore store, @Nullable Signer key) {
    this.store = store;
    this.signer = key == null ? null : new AnchorSigner(store, key);
  }

  /** Returns the means to sign with another key than the decider's own. */
  public Anchors signedBy(Signer key) {
    return new Anchors(store, CheckedSigner.of(key));
  }

  /** Returns the last anchor that any node has signed. */
  public Optional<Anchor> latest() {
    return store.read(
        transaction ->
            Optional.ofNullable(new AnchorTable(transaction).read().latest()).map(Anchors::of));
  }

  /**
   * Does what {@link #latest} does. If this node has been {@linkplain #start started}, and only a
   * few rows are new, it first anchors them.
   */
  public Optional<Anchor> current() {
    Optional.ofNullable(schedule.get()).ifPresent(AnchorSchedule::signNow);
    return latest();
  }

  /** Returns why no anchor may be signed, if none may. */
  public Optional<String> stopped() {
    AnchorTable.State state = store.read(transaction -> new AnchorTable(transaction).read());
    return Optional.of(state.stopped()).filter(why -> !why.isEmpty() && !state.origin().isEmpty());
  }

  /**
   * Returns an anchor over all rows. The first one fixes the origin.
   *
   * @param origin the ledger's name, like a URL with no scheme, such as {@code
   *     issuer.example/ledger}
   * @throws IllegalStateException if there is no key
   * @throws DeciderException if the ledger has another origin, or its rows are not a chain
   */
  @CanIgnoreReturnValue
  public Anchor sign(String origin) {
    return of(signer().sign(SignedRoot.checkedOrigin(origin)));
  }

  /** Does what {@link #sign(String)} does, under the origin that is fixed. */
  @CanIgnoreReturnValue
  public Anchor sign() {
    return of(signer().sign(null));
  }

  /**
   * Fixes the origin if there is none yet, and signs nothing.
   *
   * @return false if the ledger had this origin, and has since been given a new one
   * @throws DeciderException if the ledger has another origin, and never had this one
   */
  @CanIgnoreReturnValue
  public boolean fixOrigin(String origin) {
    return signer().fixOrigin(SignedRoot.checkedOrigin(origin));
  }

  /**
   * Goes on after a loss of rows, if none of them had been anchored.
   *
   * @param lastPublished the newest anchor that anyone has
   * @throws DeciderException if the ledger does not have that anchor's rows
   */
  @CanIgnoreReturnValue
  public Anchor resume(Anchor lastPublished) {
    var unusedOrigin = SignedRoot.checkedOrigin(lastPublished.origin());
    return of(signer().resume(SignedRoot.parse(lastPublished.text())));
  }

  /** Goes on under an origin that was never used. Its anchors are not bound by earlier ones. */
  @CanIgnoreReturnValue
  public Anchor startAnew(String origin) {
    return of(signer().startAnew(SignedRoot.checkedOrigin(origin)));
  }

  /**
   * From now until the decider is closed, signs an anchor within five seconds of each new row, once
   * the origin is fixed. With no key, it does nothing.
   *
   * @param warnings is told when an anchor cannot be signed
   */
  public void start(Consumer<String> warnings) {
    if (signer != null) {
      Optional.ofNullable(schedule.getAndSet(new AnchorSchedule(signer, warnings)))
          .ifPresent(AnchorSchedule::stop);
    }
  }

  void stop() {
    Optional.ofNullable(schedule.getAndSet(null)).ifPresent(AnchorSchedule::stop);
  }

  private AnchorSigner signer() {
    if (signer == null) {
      throw new IllegalStateException("key is not set");
    }
    return signer;
  }

  private static Anchor of(SignedRoot note) {
    return Anchor.parse(note.text());
  }
}
