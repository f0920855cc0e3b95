package dev.boundpermit.agent.internal.journal;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.issuer.Confirmation;
import org.jspecify.annotations.Nullable;

/**
 * How a call ended, or why it has not.
 *
 * @param result a tool's answer
 * @param response an API's answer
 * @param confirmation the API's checked confirmation of this very ending
 */
public record Ending(
    Outcome.Kind kind,
    String reason,
    String detail,
    @Nullable String result,
    @Nullable Response response,
    @Nullable String confirmation,
    @Nullable String actionId) {

  public static final String READ_FAILED = "read_failed";

  public static Ending of(Outcome.Kind kind, String reason, String detail) {
    return new Ending(kind, Text.printable(reason), Text.printable(detail), null, null, null, null);
  }

  Ending asFailedRead() {
    String why = response == null ? detail : "the API answered " + response.status();
    return new Ending(
        Outcome.Kind.FAILED, READ_FAILED, why, result, response, confirmation, actionId);
  }

  public Ending withResult(String text) {
    return new Ending(kind, reason, detail, text, response, confirmation, actionId);
  }

  public Ending withResponse(@Nullable Response answer) {
    return new Ending(kind, reason, detail, result, answer, confirmation, actionId);
  }

  public Ending confirmedBy(Confirmation signed) {
    return new Ending(
        kind, reason, detail, result, response, signed.token(), signed.actionId().orElse(null));
  }
}
