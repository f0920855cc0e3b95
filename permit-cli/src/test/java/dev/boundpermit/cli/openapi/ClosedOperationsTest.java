package dev.boundpermit.cli.openapi;

import static dev.boundpermit.cli.openapi.Deployment.READ;
import static dev.boundpermit.cli.openapi.Deployment.WRITE;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.route.Routes;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClosedOperationsTest {
  private static final String CLOSED = "{parameters: [{name: c, in: cookie}]}";

  @TempDir Path folder;

  @Test
  void aSiblingsPermitDoesNotReachAClosedHandler() throws IOException {
    String file =
        "openapi: 3.1.0\npaths: {/orders/search: {get: %s}, '/orders/{id}': {get: {}, head: {}}}"
            .formatted(CLOSED);
    try (Deployment api = new Deployment(file, folder)) {
      assertThat(api.send("GET", "/orders/7")).isEqualTo(READ + "get-orders-id/1");
      assertThat(api.send("HEAD", "/orders/7")).isEqualTo(READ + "head-orders-id/1");
      assertThat(api.send("GET", "/orders/search")).startsWith("denied: DEFAULT_DENY");
      assertThat(api.send("GET", "/orders/Search")).startsWith("no action");
      assertThat(api.send("HEAD", "/orders/search")).startsWith("denied: DEFAULT_DENY");
    }
  }

  @Test
  void anOperationHalfWayAlongAChainOfReferencesIsGuardedToo() throws IOException {
    String file =
        """
        openapi: 3.1.0
        paths: {'/orders/{id}': {get: {}}, /orders/reset: {$ref: '#/components/pathItems/A'}}
        components: {pathItems: {A: {$ref: '#/components/pathItems/B', get: %s}, B: {post: {}}}}
        """
            .formatted(CLOSED);
    try (Deployment api = new Deployment(file, folder)) {
      assertThat(api.send("GET", "/orders/reset")).startsWith("denied: DEFAULT_DENY");
      assertThat(api.send("POST", "/orders/reset")).isEqualTo(WRITE + "post-orders-reset/1");
    }
  }

  @Test
  void parametersBesideAPathsReferenceDoNotHideThoseBehindIt() {
    String file =
        """
        openapi: 3.1.0
        paths: {/a: {$ref: '#/components/pathItems/A', parameters: [{name: q, in: query}]}}
        components: {pathItems: {A: {get: {}, parameters: [{name: X-Tenant, in: header}]}}}
        """;

    assertThatThrownBy(() -> Translation.of(file, "api.yaml", Deployment.PARTIES, null))
        .hasMessageContainingAll("/a", "\"parameters\" is both beside its $ref and behind it");
  }

  @Test
  void ofRoutesInConflictTheFewestAreClosed() throws IOException {
    String file =
        """
        openapi: 3.1.0
        paths:
          /issues/{n}/events: {post: {operationId: events}}
          /issues/comments/{id}: {post: {operationId: comment}}
          /issues/{n}/labels: {post: {operationId: labels}}
        """;
    try (Deployment api = new Deployment(file, folder)) {
      assertThat(api.translation.closed())
          .extracting(Translation.Closed::name)
          .containsExactly("comment");
      assertThat(api.send("POST", "/issues/7/labels")).isEqualTo(WRITE + "labels/1");
      assertThat(api.send("POST", "/issues/comments/labels")).startsWith("denied: DEFAULT_DENY");
    }
  }

  @Test
  void aSiblingThatNoGuardCanKeepOffIsClosedToo() {
    String file =
        """
        openapi: 3.1.0
        paths:
          /files/{name}.{ext}: {get: {operationId: unwritable}}
          /files/{id}: {get: {operationId: sibling}}
          /files/index: {get: {operationId: literal}}
          /users/{id}: {get: {operationId: one}}
          /users/{name}: {get: {operationId: other}}
        """;
    assertThat(Translation.of(file, "api.yaml", Deployment.PARTIES, null).closed())
        .extracting(Translation.Closed::name)
        .containsExactly("unwritable", "sibling", "one", "other");
  }

  @Test
  void routesThatWouldNeedTooManyGuardsAreClosed() {
    String paths =
        IntStream.range(0, 100)
            .mapToObj(i -> "  /a%d/{x}: {get: {}}\n  /{y}/b%1$d: {get: {}}\n".formatted(i))
            .collect(Collectors.joining());
    Translation translation =
        Translation.of(
            "openapi: 3.1.0\npaths:\n  /ok: {get: {}}\n" + paths,
            "api.yaml",
            Deployment.PARTIES,
            null);
    assertThat(translation.closed()).hasSizeGreaterThan(100);
    assertThat(Trust.parseYaml(translation.trust()).actionTypes()).hasSizeLessThan(3200);
  }

  /** Whatever a granted type accepts, every closed path that matches it too is the more general. */
  @Test
  void noGrantedRequestIsOneThatARouterCouldGiveToAClosedOperation() {
    List<String> segments = List.of("a", "b", "a.x", "{v}", "{v}", "{v}.x", "a{v}");
    List<String> values = List.of("a", "b", "c", "a.x", "c.x", "ac");
    List<String> targets =
        values.stream()
            .flatMap(
                a ->
                    values.stream()
                        .flatMap(b -> values.stream().map(c -> '/' + a + '/' + b + '/' + c)))
            .toList();
    Random random = new Random(16);
    int compared = 0;
    for (int round = 0; round < 60; round++) {
      Map<String, String> paths = new LinkedHashMap<>(Map.of("/ok", "{}"));
      while (paths.size() < 8) {
        paths.put(
            random
                .ints(3, 0, segments.size())
                .mapToObj(i -> '/' + segments.get(i))
                .collect(Collectors.joining()),
            random.nextInt(4) == 0 ? CLOSED : "{}");
      }
      StringBuilder file = new StringBuilder("openapi: 3.1.0\npaths:\n");
      paths.forEach(
          (path, operation) -> file.append("  '" + path + "': {get: " + operation + "}\n"));
      Translation translation =
          Translation.of(file.toString(), "api.yaml", Deployment.PARTIES, null);
      Trust trust = Trust.parseYaml(translation.trust());
      Routes routes = Routes.of(trust);
      for (String target : targets) {
        String type = grantedType(routes, target);
        for (Translation.Closed closed : translation.closed()) {
          if (type != null && matches(closed.path(), target)) {
            String open =
                requireNonNull(trust.actionTypes().get(type)).route().substring("GET ".length());
            assertThat(targets.stream().filter(other -> matches(open, other)))
                .as("%s in %s", target, file)
                .allMatch(other -> matches(closed.path(), other));
            assertThat(targets)
                .as("%s in %s", target, file)
                .anyMatch(other -> matches(closed.path(), other) && !matches(open, other));
            compared++;
          }
        }
      }
    }
    assertThat(compared).isGreaterThan(30);
  }

  private static @Nullable String grantedType(Routes routes, String target) {
    try {
      String type = routes.derive(Request.builder("GET", "api.example", target).build()).type();
      return type.endsWith("/1") ? type : null;
    } catch (IllegalArgumentException refused) {
      return null;
    }
  }

  private static boolean matches(String template, String target) {
    return target.matches(template.replace(".", "\\.").replaceAll("\\{[^}]*}", "[^/]+"));
  }
}
