package dev.boundpermit.agent.internal.journal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.agent.Outcome;
import dev.boundpermit.agent.internal.decider.ExactJson;
import dev.boundpermit.agent.internal.decider.Question;
import dev.boundpermit.core.Response;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.StrictJson;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Version 1 of the JSON in which the journal keeps a call. Its owner is kept beside it. */
final class RecordFormat {
  private RecordFormat() {}

  static byte[] write(CallRecord call) {
    return ExactJson.utf8(
        JsonValues.members(
            "id", call.id,
            "scope", call.scope,
            "key", call.key,
            "fingerprint", call.fingerprint,
            "read_only", call.readOnly,
            "created_at", call.createdAt.toString(),
            "called_at", call.calledAt.toString(),
            "question", call.question.toJson(),
            "request", call.request == null ? null : request(call.request),
            "phase", call.phase.name(),
            "request_id", call.requestId.toString(),
            "request_id_adopted", call.isRequestIdAdopted,
            "proposal_shared", call.isProposalShared,
            "money_kept", call.isMoneyKept,
            "approval", call.approval,
            "approval_reason", call.approvalReason,
            "intent", call.intent,
            "permit", call.permit,
            "ending", call.ending == null ? null : ending(call.ending),
            "tasks", call.tasks.stream().map(Enum::name).toList(),
            "attempted", call.wasAttempted,
            "delivered", call.isDelivered,
            "tries", call.tries));
  }

  /** Throws a {@code FormatException} if a caller's values take the JSON past its limits. */
  static void requireReadable(byte[] stored) {
    var unused = StrictJson.object(stored, JsonLimits.HIGHEST);
  }

  static CallRecord read(byte[] stored, @Nullable String owner, @Nullable Instant dueAt) {
    try {
      Fields json = new Fields(StrictJson.object(stored, JsonLimits.HIGHEST));
      CallRecord call =
          new CallRecord(
              json.string("id"),
              json.string("scope"),
              text(json, "key"),
              json.string("fingerprint"),
              json.flag("read_only"),
              json.instant("created_at"),
              Question.of(json.object("question")));
      call.calledAt = json.instant("called_at");
      call.request = json.has("request") ? request(json.object("request")) : null;
      call.phase = CallRecord.Phase.valueOf(json.string("phase"));
      call.requestId = UUID.fromString(json.string("request_id"));
      call.isRequestIdAdopted = json.flag("request_id_adopted");
      call.isProposalShared = json.has("proposal_shared") && json.flag("proposal_shared");
      call.isMoneyKept = json.has("money_kept") && json.flag("money_kept");
      call.approval = json.count("approval");
      call.approvalReason = json.string("approval_reason");
      call.intent = json.count("intent");
      call.permit = text(json, "permit");
      call.ending = json.has("ending") ? ending(json.object("ending")) : null;
      json.strings("tasks").forEach(task -> call.tasks.add(CallRecord.Task.valueOf(task)));
      call.wasAttempted = json.flag("attempted");
      call.isDelivered = json.flag("delivered");
      call.tries = (int) json.count("tries");
      call.owner = owner;
      call.dueAt = dueAt;
      return call;
    } catch (IllegalArgumentException e) {
      throw new JournalException("a call in the journal is damaged: " + e.getMessage(), e);
    }
  }

  private static Map<String, @Nullable Object> request(ApiRequest request) {
    return JsonValues.members(
        "type", request.type(),
        "audience", request.audience(),
        "method", request.method(),
        "target", request.target(),
        "headers", request.headers(),
        "body", request.body());
  }

  private static ApiRequest request(Fields json) {
    return new ApiRequest(
        json.string("type"),
        json.string("audience"),
        json.string("method"),
        json.string("target"),
        headers(json),
        json.string("body"));
  }

  private static Map<String, @Nullable Object> ending(Ending ending) {
    Response response = ending.response();
    return JsonValues.members(
        "kind", ending.kind().name(),
        "reason", ending.reason(),
        "detail", ending.detail(),
        "result", ending.result() == null ? null : base64(ending.result().getBytes(UTF_8)),
        "response", response == null ? null : response(response),
        "confirmation", ending.confirmation(),
        "action_id", ending.actionId());
  }

  private static Ending ending(Fields json) {
    return new Ending(
        Outcome.Kind.valueOf(json.string("kind")),
        json.string("reason"),
        json.string("detail"),
        json.has("result") ? new String(bytes(json, "result"), UTF_8) : null,
        json.has("response") ? response(json.object("response")) : null,
        text(json, "confirmation"),
        text(json, "action_id"));
  }

  private static Map<String, @Nullable Object> response(Response response) {
    return JsonValues.members(
        "status",
        response.status(),
        "headers",
        response.headers(),
        "body",
        base64(response.body()));
  }

  private static Response response(Fields json) {
    return Response.of((int) json.count("status"), bytes(json, "body")).withHeaders(headers(json));
  }

  private static Map<String, List<String>> headers(Fields json) {
    Fields stored = json.object("headers");
    Map<String, List<String>> headers = new LinkedHashMap<>();
    stored.members().keySet().forEach(name -> headers.put(name, stored.strings(name)));
    return headers;
  }

  private static @Nullable String text(Fields json, String name) {
    return json.optionalString(name).orElse(null);
  }

  private static byte[] bytes(Fields json, String name) {
    return Base64.getDecoder().decode(json.string(name));
  }

  private static String base64(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes);
  }
}
