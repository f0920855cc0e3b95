package dev.boundpermit.verifier;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.context.Lookups;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.internal.recording.RecordedAnswers;
import dev.boundpermit.verifier.internal.recording.RecordedRequest;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Shows which verdicts in a {@link Recording} would change under other trust. It runs the first
 * twelve steps at the recorded times. It uses no store and no network: key sets, status lists and
 * hooks give their recorded answers. Immutable.
 */
public final class Replay {
  /** A request whose verdict would change, or might. Immutable. */
  public static final class Change {
    private final long line;
    private final RecordedRequest recorded;
    private final @Nullable Finding after;
    private final String detail;

    private Change(long line, RecordedRequest recorded, @Nullable Finding after, String detail) {
      this.line = line;
      this.recorded = recorded;
      this.after = after;
      this.detail = detail;
    }

    /** Returns its line in the recording, from 1. */
    public long line() {
      return line;
    }

    /** Returns the {@code requestId} of its events. */
    public String requestId() {
      return recorded.id();
    }

    /** Returns when it was checked. */
    public Instant at() {
      return recorded.at();
    }

    /** Returns the request. */
    public Request request() {
      return recorded.request();
    }

    /** Returns the recorded verdict. */
    public Finding before() {
      return new Finding(recorded.summary());
    }

    /** Returns the new one; empty if that needs an answer that was not recorded. */
    public Optional<Finding> after() {
      return Optional.ofNullable(after);
    }

    /** Returns one line on why, safe to print. Its wording may change. */
    public String detail() {
      return detail;
    }
  }

  private static final int MAX_FAULTS = 20;

  private final Trust trust;
  private final Consumer<Change> listener;
  private final Map<String, Long> observedHits = new LinkedHashMap<>();
  private final List<String> faults = new ArrayList<>();
  private long requests;
  private long changed;
  private long undecided;
  private long unreadable;

  private Replay(Trust trust, Consumer<Change> listener) {
    this.trust = trust;
    this.listener = listener;
    trust.rules().stream()
        .filter(rule -> rule.mode() == Mode.OBSERVE)
        .forEach(rule -> observedHits.put(rule.name(), 0L));
  }

  /**
   * Streams a recording, and tells the listener of each change.
   *
   * @throws IllegalArgumentException if a line has more than 16 MiB
   */
  public static Replay of(Path recording, Trust trust, Consumer<Change> listener)
      throws IOException {
    Replay replay =
        new Replay(requireNonNull(trust, "trust"), requireNonNull(listener, "listener"));
    try (JsonLines lines = JsonLines.open(recording, RecordedRequest.MAX_LINE_BYTES)) {
      try {
        for (byte[] line = lines.next(); line != null; line = lines.next()) {
          replay.take(line, recording, lines.number());
        }
      } catch (FormatException e) {
        throw e.at(JsonLines.place(recording, lines.number()));
      }
    }
    return replay;
  }

  /** Returns how many requests were replayed. */
  public long requests() {
    return requests;
  }

  /** Returns how many verdicts would change. */
  public long changed() {
    return changed;
  }

  /** Returns how many need an answer that was not recorded. */
  public long undecided() {
    return undecided;
  }

  /** Returns how many lines were passed over, such as one that a crash tore. */
  public long unreadable() {
    return unreadable;
  }

  /** Returns the place and the cause of the first 20 of those. */
  public List<String> faults() {
    return List.copyOf(faults);
  }

  /**
   * Returns how many requests each of the trust's observed rules would block if it were enforced.
   */
  public Map<String, Long> observedHits() {
    return Collections.unmodifiableMap(observedHits);
  }

  private void take(byte[] line, Path file, long number) {
    RecordedRequest recorded;
    Lookups lookups;
    try {
      recorded = RecordedRequest.read(line);
      lookups = RecordedAnswers.replaying(trust, recorded.hooks(), recorded.answers());
    } catch (IllegalArgumentException e) {
      if (++unreadable <= MAX_FAULTS) {
        faults.add(JsonLines.place(file, number) + ": not a recorded request: " + e.getMessage());
      }
      return;
    }
    requests++;
    VerificationContext context =
        new VerificationContext(recorded.request(), null, trust, recorded.id());
    Optional<Verdict> verdict =
        new Steps(trust, recorded.limits(), Clock.fixed(recorded.at(), ZoneOffset.UTC), lookups)
            .run(context, null);
    context.ruleResults.stream()
        .filter(result -> result.rule().mode() == Mode.OBSERVE && result.reason() != null)
        .forEach(result -> observedHits.merge(result.rule().name(), 1L, Long::sum));
    compare(number, recorded, verdict);
  }

  private void compare(long number, RecordedRequest recorded, Optional<Verdict> verdict) {
    if (verdict.orElse(null) instanceof CouldNotCheck unchecked
        && unchecked.cause().orElse(null) instanceof RecordedAnswers.NoAnswer missing) {
      if (!missing.asRecorded) {
        undecided++;
        listener.accept(
            new Change(
                number,
                recorded,
                null,
                "the recording has no answer for "
                    + quote(Objects.toString(missing.getMessage()))));
      }
    } else if (!Finding.summarize(verdict).equals(recorded.summary().beforeConsume())) {
      changed++;
      String detail =
          verdict
              .map(
                  found ->
                      found.fold(
                          Object::toString,
                          Object::toString,
                          Refused::detail,
                          CouldNotCheck::detail))
              .orElse("the first twelve steps hold");
      listener.accept(
          new Change(number, recorded, new Finding(Finding.summarize(verdict)), detail));
    }
  }
}
