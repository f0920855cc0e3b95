package dev.boundpermit.server.decider;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.TwinNames;
import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.Report;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Reads what clients send. As in onedoor, a member that is unknown is ignored, and a null is none.
 */
final class RequestBodies {
  private static final Pattern UUID_FORM =
      Pattern.compile(
          "(?:urn:uuid:)?(\\p{XDigit}{8})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{4})-?(\\p{XDigit}{12})");
  private static final Pattern WHOLE = Pattern.compile("-?[0-9]{1,100}(\\.0{1,100})?");

  private static final TwinNames OF_A_REQUEST =
      new TwinNames(
          List.of(
              "action_type",
              "params",
              "approval_ref",
              "request_id",
              "keyed_id",
              "rationale",
              "source",
              "presented_audience",
              "presenter_id",
              "presenter_key_thumbprint",
              "tool_digest"));
  private static final TwinNames OF_A_REPORT =
      new TwinNames(
          List.of(
              "intent_audit_id",
              "request_id",
              "outcome",
              "no_effect",
              "payload",
              "error",
              "confirmation"));

  /** Whoever sends one of these expects a safeguard that ignoring it would take away. */
  private static final Map<String, String> MISLEADING =
      Map.of(
          "idempotency_key", "send request_id, a UUID, to make a call safe to repeat",
          "approval_id", "send approval_ref to resume an approval",
          "dry_run", "only a policy can ask for a dry run");

  private RequestBodies() {}

  static ActionRequest request(Fields body) {
    refuseMisspelled(body, OF_A_REQUEST);
    MISLEADING.forEach(
        (name, advice) -> {
          if (body.has(name)) {
            throw new FormatException(quote(name) + " has no effect here: " + advice);
          }
        });
    ActionRequest.Builder request = ActionRequest.builder(body.string("action_type"));
    if (body.has("params")) {
      request.params(body.object("params").members());
    }
    if (body.has("approval_ref")) {
      request.approval(id(body, "approval_ref"));
    }
    body.optionalString("request_id").map(text -> uuid(body, text)).ifPresent(request::id);
    if (body.has("keyed_id") && flag(body, "keyed_id")) {
      if (!body.has("request_id")) {
        throw new FormatException("keyed_id needs a request_id");
      }
      request.keyedId(true);
    }
    body.optionalString("rationale").ifPresent(request::rationale);
    body.optionalString("source").ifPresent(request::source);
    body.optionalString("presented_audience").ifPresent(request::audience);
    body.optionalString("presenter_id").ifPresent(request::presenterId);
    body.optionalString("presenter_key_thumbprint").ifPresent(request::presenterThumbprint);
    body.optionalString("tool_digest").ifPresent(request::toolDigest);
    return request.build();
  }

  static Report report(Fields body) {
    refuseMisspelled(body, OF_A_REPORT);
    String outcome =
        body.oneOf(
            "outcome", Arrays.stream(Report.Outcome.values()).map(Report.Outcome::code).toList());
    Report report =
        Report.of(
            id(body, "intent_audit_id"), Report.Outcome.valueOf(outcome.toUpperCase(Locale.ROOT)));
    if (body.has("request_id")) {
      report = report.withRequestId(uuid(body, body.string("request_id")));
    }
    if (body.has("no_effect") && flag(body, "no_effect")) {
      report = report.withNoEffect();
    }
    if (body.has("payload")) {
      report = report.withPayload(body.object("payload").members());
    }
    if (body.has("error")) {
      report = report.withError(body.string("error"));
    }
    return body.has("confirmation") ? report.withConfirmation(body.string("confirmation")) : report;
  }

  /** As in onedoor, it may be in quotes. */
  static boolean flag(Fields body, String name) {
    return (body.members().get(name) instanceof String text && text.matches("(?i)true|false"))
        ? Boolean.parseBoolean(text)
        : body.flag(name);
  }

  /** One that is out of range becomes 0, which names nothing. */
  static long id(String name, String text) {
    if (!WHOLE.matcher(text).matches()) {
      throw new FormatException(quote(name) + " must be a whole number");
    }
    BigInteger id = new BigDecimal(text).toBigInteger();
    return id.bitLength() < Long.SIZE ? id.longValue() : 0;
  }

  /** If {@code requestId} were ignored, a repeated call would get a second permit. */
  private static void refuseMisspelled(Fields body, TwinNames known) {
    for (String name : body.members().keySet()) {
      String meant = known.find(name).orElse(name);
      if (!meant.equals(name)) {
        throw new FormatException(quote(name) + " must be spelled " + quote(meant));
      }
    }
  }

  private static long id(Fields body, String name) {
    return id(name, String.valueOf(body.members().get(name)));
  }

  private static UUID uuid(Fields body, String text) {
    Matcher parts = UUID_FORM.matcher(text);
    if (!parts.matches()) {
      throw body.wrong("request_id", "a UUID");
    }
    return UUID.fromString(parts.replaceFirst("$1-$2-$3-$4-$5"));
  }
}
