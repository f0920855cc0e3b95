package dev.boundpermit.verifier.internal.recording;

import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.io.JsonLines;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.context.VerdictSummary;
import java.time.Instant;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.ToIntFunction;

/** One line of a recording. */
public record RecordedRequest(
    String id,
    Instant at,
    Request request,
    RequestLimits limits,
    List<String> hooks,
    Fields answers,
    VerdictSummary summary) {
  public static final int MAX_LINE_BYTES = 16 * 1024 * 1024;

  private static final String FORMAT = "boundpermit-recording/1";
  private static final Set<String> CREDENTIALS =
      Set.of("authorization", "proxy-authorization", "cookie");

  public String toJson() {
    String covered = Binding.field(request, Binding.SIGNATURE_INPUT);
    Map<String, List<String>> headers = new LinkedHashMap<>();
    request.headerNames().stream()
        .filter(name -> !CREDENTIALS.contains(name) || covered.contains('"' + name + '"'))
        .forEach(name -> headers.put(name, request.headers(name)));
    return JsonWriter.compact(
        JsonValues.members(
            "format", FORMAT,
            "requestId", id,
            "at", at.toString(),
            "verdict", summary.members(),
            "limits",
                JsonValues.members(
                    "permit", limits.permitBytes(),
                    "field", limits.signatureFieldBytes(),
                    "body", limits.bodyBytes(),
                    "depth", limits.json().depth(),
                    "number", limits.json().numberSize()),
            "hooks", hooks,
            "answers", answers.members(),
            "request",
                JsonValues.members(
                    "method", request.method(),
                    "scheme", request.scheme(),
                    "authority", request.authority(),
                    "target", request.target(),
                    "headers", headers,
                    "body_base64", Base64.getEncoder().encodeToString(request.body()))));
  }

  /** Throws {@code IllegalArgumentException} for a line that is something else. */
  public static RecordedRequest read(byte[] json) {
    Fields line = new Fields(JsonLines.object(json));
    var unused = line.oneOf("format", List.of(FORMAT));
    Fields limits = line.object("limits");
    ToIntFunction<String> limit = name -> (int) Math.min(limits.count(name), Integer.MAX_VALUE);
    return new RecordedRequest(
        line.string("requestId"),
        line.instant("at"),
        request(line.object("request")),
        new RequestLimits(
            limit.applyAsInt("permit"),
            limit.applyAsInt("field"),
            limit.applyAsInt("body"),
            RequestLimits.jsonLimits(limit.applyAsInt("depth"), limit.applyAsInt("number"))),
        line.strings("hooks"),
        line.object("answers"),
        VerdictSummary.read(line.object("verdict")));
  }

  private static Request request(Fields parts) {
    Request.Builder request =
        Request.builder(parts.string("method"), parts.string("authority"), parts.string("target"))
            .scheme(parts.string("scheme"))
            .body(Base64.getDecoder().decode(parts.string("body_base64")));
    Fields headers = parts.object("headers");
    headers
        .members()
        .keySet()
        .forEach(name -> request.headers(Map.of(name, headers.strings(name))));
    return request.build();
  }
}
