package dev.boundpermit.verifier.route;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.Request;
import dev.boundpermit.core.internal.http.BodyCollector;
import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.verifier.internal.context.RequestContent;
import dev.boundpermit.verifier.internal.context.RequestLimits;
import dev.boundpermit.verifier.internal.derivation.ActionDerivation;
import dev.boundpermit.verifier.internal.derivation.RequestParts;
import dev.boundpermit.verifier.internal.derivation.TypeRouter;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpRequest;
import java.util.Base64;
import java.util.List;

/**
 * A recipient's routes, by which it turns a request into an action. Immutable and thread-safe.
 *
 * <p>It applies the built-in rules, so it cannot derive the action of a type for which the
 * recipient has an {@code ActionRule} of its own. It checks no permit and no limit.
 */
public final class Routes {
  /** The recipient's own limits on size may be any up to these. */
  private static final RequestLimits HIGHEST =
      new RequestLimits(1, 1, RequestLimits.MAX_BYTES, JsonLimits.HIGHEST);

  private final TypeRouter router;

  private Routes(Trust trust) {
    router = new TypeRouter(trust);
  }

  /** Returns the routes of the trust's action types. Its issuers and keys are not used. */
  public static Routes of(Trust trust) {
    return new Routes(trust);
  }

  /**
   * Tells whether a request with this method and URL is on a route.
   *
   * @throws IllegalArgumentException for a path that the recipient would refuse
   */
  public boolean hasRoute(String method, URI url) {
    return router.match(OutgoingRequest.request(method, url).build()).isPresent();
  }

  /**
   * Returns what a request asks for.
   *
   * @throws IllegalArgumentException with the cause, if the request is on no route, or the
   *     recipient would refuse it whatever its permit said
   */
  public DerivedAction derive(Request request) {
    TypeRouter.Match route = router.match(request).orElseThrow(() -> noRoute(request));
    byte[] body = request.body();
    RequestContent content =
        new RequestContent(body, Base64.getEncoder().encodeToString(Digests.sha256(body)));
    RequestParts parts = RequestParts.read(request, route, content, HIGHEST);
    Action action = ActionDerivation.action(parts, route.type().decimals(), HIGHEST);
    ActionDerivation.requireFaithful(action, parts);
    return new DerivedAction(route.type().name(), action);
  }

  /**
   * Does the same for a request of the JDK's client. Its body is read once here and again when it
   * is sent, so its publisher must give the same bytes each time.
   *
   * @throws IOException if the body cannot be read
   */
  public DerivedAction derive(HttpRequest request) throws IOException, InterruptedException {
    return derive(
        OutgoingRequest.request(request.method(), request.uri())
            .headers(request.headers().map())
            .body(BodyCollector.bodyOf(request))
            .build());
  }

  private FormatException noRoute(Request request) {
    List<String> near =
        router.nearMisses(request).stream().map(String::valueOf).sorted().limit(8).toList();
    return new FormatException(
        "no action type has a route for "
            + quote(request.method() + ' ' + request.path())
            + (near.isEmpty()
                ? ""
                : "; the method, letter case and last slash must be those of "
                    + String.join(" or ", near)));
  }
}
