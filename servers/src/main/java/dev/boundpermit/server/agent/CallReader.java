package dev.boundpermit.server.agent;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.agent.ApiCall;
import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.jetty.HopFields;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.verifier.route.DerivedAction;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.eclipse.jetty.http.HttpField;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;

/** Turns an agent's request into the one that the recipient will get, and derives its action. */
final class CallReader {
  static final String RATIONALE = "Permit-Rationale";

  /**
   * The sidecar reads or writes these itself. A response is kept for repeats, so it is not asked
   * for in an encoding that only this request accepts.
   */
  private static final Set<String> NOT_PASSED_ON =
      Stream.of(
              "Host",
              "Expect",
              "Content-Length",
              "Accept-Encoding",
              RATIONALE,
              Binding.PERMIT,
              Binding.CONTENT_DIGEST,
              Binding.IDEMPOTENCY_KEY,
              Binding.SIGNATURE_INPUT,
              Binding.SIGNATURE)
          .map(Text::lowerAscii)
          .collect(Collectors.toUnmodifiableSet());

  private final Trust types;
  private final Routes routes;
  private final String base;

  CallReader(Trust types, URI upstream) {
    this.types = types;
    this.routes = Routes.of(types);
    this.base = upstream.toString().replaceFirst("/$", "");
  }

  ApiCall read(Request request) throws SidecarProblem, IOException, InterruptedException {
    int status = 400;
    try {
      HttpRequest outgoing = outgoing(request);
      status = routes.hasRoute(outgoing.method(), outgoing.uri()) ? 400 : 404;
      DerivedAction derived = routes.derive(outgoing);
      ActionType type = requireNonNull(types.actionTypes().get(derived.type()));
      RequestLogEntry.of(request).route(type.route());
      ApiCall.Builder call =
          ApiCall.builder(derived.type(), derived.action(), outgoing).readOnly(type.readOnly());
      single(request, Binding.IDEMPOTENCY_KEY)
          .map(key -> key.replaceFirst("^\"(.*)\"$", "$1"))
          .ifPresent(call::idempotencyKey);
      single(request, RATIONALE)
          .map(text -> new String(text.getBytes(ISO_8859_1), UTF_8))
          .ifPresent(call::rationale);
      return call.build();
    } catch (IllegalArgumentException e) {
      throw new SidecarProblem(
          status,
          status == 404 ? "no_route" : "bad_request",
          "The request is not valid, and was not sent ("
              + Text.printable(String.valueOf(e.getMessage()))
              + ").");
    }
  }

  private HttpRequest outgoing(Request request) throws IOException {
    String target = Objects.toString(request.getHttpURI().getPathQuery(), "");
    if (!target.startsWith("/") || request.getHttpURI().getFragment() != null) {
      throw new FormatException("its target is not a path with an optional query");
    }
    HttpRequest.Builder outgoing =
        HttpRequest.newBuilder(URI.create(base + target))
            .method(
                request.getMethod(),
                HttpRequest.BodyPublishers.ofByteArray(
                    Content.Source.asInputStream(request).readAllBytes()));
    Set<String> ofOneHop = HopFields.namesIn(request.getHeaders());
    for (HttpField field : request.getHeaders()) {
      String name = field.getLowerCaseName();
      if (name.equals("idempotency_key") || name.equals("x-idempotency-key")) {
        throw new FormatException(
            "only a field that is spelled Idempotency-Key makes a retry safe, and it has "
                + field.getName());
      } else if (!ofOneHop.contains(name) && !NOT_PASSED_ON.contains(name)) {
        outgoing.header(field.getName(), Objects.toString(field.getValue(), ""));
      }
    }
    return outgoing.build();
  }

  private static Optional<String> single(Request request, String name) {
    List<String> lines = request.getHeaders().getValuesList(name);
    if (lines.size() > 1) {
      throw new FormatException("it has " + name + " more than once");
    }
    return lines.stream().findFirst();
  }
}
