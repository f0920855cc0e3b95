package dev.boundpermit.verifier.internal.audit;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.audit.AuditEvent;
import dev.boundpermit.core.audit.Mode;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.verifier.internal.context.RuleResult;
import dev.boundpermit.verifier.internal.context.VerdictSummary;
import dev.boundpermit.verifier.internal.context.VerificationContext;
import dev.boundpermit.verifier.internal.rule.RuleLabel;
import dev.boundpermit.verifier.store.Completion;
import dev.boundpermit.verifier.store.Reservation;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Builds the verifier's audit events. They hold names, codes and digests. They never hold a permit,
 * a body, a key, or a verdict's detail, which may quote any of those.
 */
public final class AuditEvents {
  private static final String FORMAT = "boundpermit-event/1";
  private static final int MAX_CHARACTERS = 256;
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder().appendInstant(3).toFormatter(Locale.ROOT);

  private AuditEvents() {}

  /** Returns an event for each rule that ran, and then the verification's own. */
  static List<AuditEvent> ofVerification(
      VerificationContext context,
      VerdictSummary summary,
      @Nullable String confirmation,
      Mode mode) {
    Instant at = Objects.requireNonNullElseGet(context.at, Instant::now);
    List<AuditEvent> events = new ArrayList<>();
    for (RuleResult result : context.ruleResults) {
      events.add(ofRule(context, at, result, mode));
    }
    Map<String, @Nullable Object> event =
        verificationEvent(
            at,
            context.id,
            context.isClose ? "close" : "verify",
            context.trust.version(),
            mode,
            summary);
    if (context.closedAs != null) {
      event.put("outcome", "closed");
      event.put("reason", context.closedAs.outcome().code());
      context.closedAs.confirmation().ifPresent(token -> event.put("confirmation", token));
    }
    if (context.token != null) {
      // Until step 2 has passed, anyone could have written these claims.
      boolean signed = context.signed != null;
      event.put(signed ? "issuer" : "claimedIssuer", bounded(context.token.issuer()));
      event.put(signed ? "permitId" : "claimedPermitId", bounded(context.token.id()));
      if (signed) {
        event.put("subject", bounded(context.token.subject()));
      }
      event.put("permitDigest", context.token.jws().digest());
    }
    if (context.content != null) {
      event.put("contentDigest", context.content.digestField());
    }
    if (context.signedRequest != null) {
      event.put("signatureBaseDigest", Digests.of(context.signedRequest.base()));
    }
    if (context.call != null) {
      event.put("actionType", bounded(context.call.actionType()));
      event.put("actionDigest", context.call.action().digest());
    }
    if (confirmation != null) {
      event.put("confirmation", confirmation);
    }
    events.add(AuditEvent.of(event));
    return events;
  }

  /**
   * Returns one event that stands for this many unauthenticated requests, which got none of their
   * own.
   */
  static AuditEvent ofUnlogged(
      Instant at, String trustVersion, Mode mode, VerdictSummary summary, long count) {
    Map<String, @Nullable Object> event =
        verificationEvent(at, UUID.randomUUID().toString(), "verify", trustVersion, mode, summary);
    event.put("count", count);
    return AuditEvent.of(event);
  }

  /**
   * Returns the event for the result of a verified request.
   *
   * @param stored {@code yes}, {@code unknown}, or {@code in-transaction}
   */
  public static AuditEvent ofCompletion(
      Instant at, String hookPoint, Reservation reservation, Completion result, String stored) {
    Map<String, @Nullable Object> event =
        newEvent(
            at, bounded(reservation.attempt()), hookPoint, RuleLabel.RESERVED + hookPoint, "1");
    putResult(event, Mode.ENFORCE, false, stored.equals("unknown"));
    event.put("reason", result.outcome().code());
    event.put("outcome", result.outcome().code());
    event.put("stored", stored);
    event.put("issuer", bounded(reservation.issuer()));
    event.put("permitId", bounded(reservation.permitId()));
    result.actionId().ifPresent(id -> event.put("actionId", bounded(id)));
    result.confirmation().ifPresent(token -> event.put("confirmation", token));
    return AuditEvent.of(event);
  }

  static AuditEvent ofLoss(Instant at, long lost) {
    Map<String, @Nullable Object> event =
        newEvent(at, UUID.randomUUID().toString(), "audit", RuleLabel.RESERVED + "audit", "1");
    putResult(event, Mode.ENFORCE, false, true);
    event.put("reason", "the log was failing");
    event.put("lost", lost);
    return AuditEvent.of(event);
  }

  private static AuditEvent ofRule(
      VerificationContext context, Instant at, RuleResult result, Mode whole) {
    Mode mode = whole == Mode.ENFORCE ? result.rule().mode() : whole;
    Map<String, @Nullable Object> event =
        newEvent(at, context.id, "policy", result.rule().name(), result.rule().version());
    // An observed rule that fails has no opinion, and must not count as a hit.
    putResult(
        event,
        mode,
        result.failed() ? mode == Mode.ENFORCE : result.reason() != null,
        result.failed());
    if (result.reason() != null) {
      event.put("reason", bounded(result.reason()));
    }
    event.put("trustVersion", context.trust.version());
    return AuditEvent.of(event);
  }

  private static Map<String, @Nullable Object> verificationEvent(
      Instant at,
      String id,
      String hookPoint,
      String trustVersion,
      Mode mode,
      VerdictSummary summary) {
    Map<String, @Nullable Object> event =
        newEvent(at, id, hookPoint, RuleLabel.RESERVED + hookPoint, "1");
    putResult(event, mode, summary.reason() != null, summary.status().equals("could-not-check"));
    event.put("outcome", summary.status());
    if (summary.step() != 0) {
      event.put("step", summary.step());
    }
    event.put("reason", Objects.requireNonNullElse(summary.reason(), summary.status()));
    event.put("trustVersion", trustVersion);
    return event;
  }

  private static Map<String, @Nullable Object> newEvent(
      Instant at, String id, String hookPoint, String rule, String version) {
    return JsonValues.members(
        "format",
        FORMAT,
        "at",
        TIME.format(at),
        "requestId",
        id,
        "hookPoint",
        hookPoint,
        "ruleId",
        rule,
        "ruleVersion",
        version);
  }

  private static void putResult(
      Map<String, @Nullable Object> event, Mode mode, boolean blocked, boolean failed) {
    event.put("mode", mode.code());
    event.put("verdict", blocked ? "blocked" : "pass");
    event.put("status", failed ? "error" : "ok");
    event.put("rescued", blocked && mode == Mode.ENFORCE);
  }

  /**
   * Shortens a text. Encoding and decoding it replaces any lone surrogate, which canonical JSON
   * cannot hold.
   */
  private static String bounded(String text) {
    String cut = text.length() > MAX_CHARACTERS ? text.substring(0, MAX_CHARACTERS) + "..." : text;
    return new String(cut.getBytes(UTF_8), UTF_8);
  }
}
