package dev.boundpermit.verifier.store;

import static java.util.Objects.requireNonNull;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.jws.PermitFormat;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The record that a request has used a permit's id. Immutable. A store keeps every part of it
 * except {@link #issuedAt} and {@link #clockSkew}, which only decide whether it is granted.
 */
public final class Reservation {
  private static final String CLOSE = "close";

  private final String key;
  private final String issuer;
  private final String permitId;
  private final String fingerprint;
  private final Instant expiresAt;
  private final Instant reservedAt;
  private final String subject;
  private final String actionType;
  private final String actionDigest;
  private final String attempt;
  private final String evidence;
  private final boolean readOnly;
  private final @Nullable Instant issuedAt;
  private final Duration clockSkew;

  private Reservation(Builder builder) {
    key = Digests.ofTuple(builder.issuer, builder.permitId);
    issuer = builder.issuer;
    permitId = builder.permitId;
    fingerprint = requireNonNull(builder.fingerprint, "fingerprint");
    expiresAt = requireNonNull(builder.expiresAt, "expiresAt").truncatedTo(ChronoUnit.SECONDS);
    reservedAt = requireNonNull(builder.reservedAt, "reservedAt").truncatedTo(ChronoUnit.SECONDS);
    subject = builder.subject;
    actionType = builder.actionType;
    actionDigest = builder.actionDigest;
    attempt = builder.attempt;
    evidence = builder.evidence;
    readOnly = builder.readOnly;
    issuedAt = builder.issuedAt;
    clockSkew = builder.clockSkew;
  }

  /** Starts a reservation. The verifier makes its own; this is for a store that reads one back. */
  public static Builder builder(String issuer, String permitId) {
    return new Builder(issuer, permitId);
  }

  /** Returns 64 hex digits that stand for the issuer and the id, which may be too long to index. */
  public String key() {
    return key;
  }

  /** Returns the permit's {@code iss}. */
  public String issuer() {
    return issuer;
  }

  /** Returns the permit's {@code jti}. */
  public String permitId() {
    return permitId;
  }

  /** Returns a hash of the permit, method, target and body, which tells a retry from a reuse. */
  public String fingerprint() {
    return fingerprint;
  }

  /**
   * Tells whether a close made this record, and no request for an action. The fingerprint shows it,
   * so a store has nothing more to keep.
   */
  public boolean isClose() {
    return fingerprint.equals(CLOSE);
  }

  /** Returns the permit's {@code exp}. */
  public Instant expiresAt() {
    return expiresAt;
  }

  /** Returns the permit's {@code iat}; empty in a reservation that was read back from a store. */
  public Optional<Instant> issuedAt() {
    return Optional.ofNullable(issuedAt);
  }

  /** Returns how long before its {@code iat} the verifier would have accepted the permit. */
  public Duration clockSkew() {
    return clockSkew;
  }

  /** Returns the verifier's time, in whole seconds. */
  public Instant reservedAt() {
    return reservedAt;
  }

  /** Returns the last second through which every store keeps the record: 60 s after the expiry. */
  public Instant keepUntil() {
    return expiresAt.plus(PermitFormat.MAX_CLOCK_SKEW);
  }

  /** Returns the permit's {@code sub}. */
  public String subject() {
    return subject;
  }

  /** Returns the name of the action's type. */
  public String actionType() {
    return actionType;
  }

  /** Returns the action's digest. */
  public String actionDigest() {
    return actionDigest;
  }

  /**
   * Returns the id of the delivery that made this record. A verifier uses it to recognize its own
   * reservation when the store's answer was lost.
   */
  public String attempt() {
    return attempt;
  }

  /**
   * Returns ASCII text from which the request can be confirmed later; empty if the verifier had no
   * key.
   */
  public String evidence() {
    return evidence;
  }

  /**
   * Tells whether the action's type changes nothing. Whatever becomes of such a request, its record
   * needs no operator and is purged in time. A store that ignores this is still safe, but keeps
   * these records for an operator like any others.
   */
  public boolean readOnly() {
    return readOnly;
  }

  /** Collects a reservation's parts. The fingerprint and both times are required. */
  public static final class Builder {
    private final String issuer;
    private final String permitId;
    private @Nullable String fingerprint;
    private @Nullable Instant expiresAt;
    private @Nullable Instant reservedAt;
    private String subject = "";
    private String actionType = "";
    private String actionDigest = "";
    private String attempt = "";
    private String evidence = "";
    private boolean readOnly;
    private @Nullable Instant issuedAt;
    private Duration clockSkew = Duration.ZERO;

    private Builder(String issuer, String permitId) {
      this.issuer = issuer;
      this.permitId = permitId;
    }

    /** Sets {@link Reservation#fingerprint}. */
    @CanIgnoreReturnValue
    public Builder fingerprint(String fingerprint) {
      this.fingerprint = fingerprint;
      return this;
    }

    /** Sets the fingerprint of {@linkplain Reservation#isClose a close}, which no request has. */
    @CanIgnoreReturnValue
    public Builder forClose() {
      return fingerprint(CLOSE);
    }

    /** Sets {@link Reservation#expiresAt}. */
    @CanIgnoreReturnValue
    public Builder expiresAt(Instant expiresAt) {
      this.expiresAt = expiresAt;
      return this;
    }

    /** Sets {@link Reservation#issuedAt} and {@link Reservation#clockSkew}. */
    @CanIgnoreReturnValue
    public Builder issuedAt(Instant issuedAt, Duration clockSkew) {
      this.issuedAt = issuedAt.truncatedTo(ChronoUnit.SECONDS);
      this.clockSkew = requireNonNull(clockSkew, "clockSkew");
      return this;
    }

    /** Sets {@link Reservation#reservedAt}. */
    @CanIgnoreReturnValue
    public Builder reservedAt(Instant reservedAt) {
      this.reservedAt = reservedAt;
      return this;
    }

    /** Sets {@link Reservation#subject}. */
    @CanIgnoreReturnValue
    public Builder subject(String subject) {
      this.subject = requireNonNull(subject, "subject");
      return this;
    }

    /** Sets {@link Reservation#actionType} and {@link Reservation#actionDigest}. */
    @CanIgnoreReturnValue
    public Builder action(String type, String digest) {
      this.actionType = requireNonNull(type, "type");
      this.actionDigest = requireNonNull(digest, "digest");
      return this;
    }

    /** Sets {@link Reservation#attempt}. */
    @CanIgnoreReturnValue
    public Builder attempt(String attempt) {
      this.attempt = requireNonNull(attempt, "attempt");
      return this;
    }

    /** Sets {@link Reservation#evidence}. */
    @CanIgnoreReturnValue
    public Builder evidence(String evidence) {
      this.evidence = requireNonNull(evidence, "evidence");
      return this;
    }

    /** Sets {@link Reservation#readOnly}. Default: false. */
    @CanIgnoreReturnValue
    public Builder readOnly(boolean readOnly) {
      this.readOnly = readOnly;
      return this;
    }

    /** Returns the reservation. */
    public Reservation build() {
      return new Reservation(this);
    }
  }
}
