package dev.boundpermit.verifier;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Trust that can be replaced while verifiers use it. Thread-safe. It holds a reference to each
 * verifier that was built on it, so they are not garbage-collected before it is.
 */
public final class ReloadableTrust implements AutoCloseable {
  private final List<Consumer<Trust>> requirements = new ArrayList<>();
  private final List<Consumer<Trust>> followers = new ArrayList<>();
  private final @Nullable TrustWatcher watcher;
  private volatile Trust trust;

  private ReloadableTrust(Trust trust, @Nullable TrustWatcher watcher) {
    this.trust = requireNonNull(trust, "trust");
    this.watcher = watcher;
  }

  /** Starts with this trust, until you {@link #replace} it. */
  public static ReloadableTrust of(Trust trust) {
    return new ReloadableTrust(trust, null);
  }

  /**
   * Reads a file as {@link Trust#load} does, and again within 3 s of each change. A later file that
   * is bad or missing is logged, and leaves the trust as it was.
   */
  public static ReloadableTrust watching(Path file) throws IOException {
    TrustWatcher watcher = new TrustWatcher(file);
    ReloadableTrust trust = new ReloadableTrust(watcher.first(), watcher);
    watcher.start(trust::replace);
    return trust;
  }

  /** Returns the trust in force. */
  public Trust get() {
    return trust;
  }

  /**
   * Puts other trust in force, for every request that begins from now on. A watched file comes back
   * into force when it next changes.
   *
   * @throws IllegalStateException if it lacks a type that has an action rule, has a rule named like
   *     one in code, or has a route that a filter would not protect. Then nothing changes
   * @throws IllegalArgumentException if it has an optional limit that could never apply
   */
  public synchronized void replace(Trust next) {
    requireNonNull(next, "next");
    requirements.forEach(requirement -> requirement.accept(next));
    followers.forEach(follower -> follower.accept(next));
    trust = next;
  }

  /** Returns why the watched file's last change was not put in force. */
  public Optional<String> failure() {
    return watcher == null ? Optional.empty() : watcher.failure();
  }

  /** Stops watching. The trust stays in force. */
  @Override
  public void close() {
    if (watcher != null) {
      watcher.stop();
    }
  }

  synchronized void require(Consumer<Trust> requirement) {
    requirement.accept(trust);
    requirements.add(requirement);
  }

  synchronized void follow(Consumer<Trust> follower) {
    follower.accept(trust);
    followers.add(follower);
  }
}
