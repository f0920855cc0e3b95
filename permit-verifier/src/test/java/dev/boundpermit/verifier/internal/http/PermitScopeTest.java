package dev.boundpermit.verifier.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.trust.ActionType;
import dev.boundpermit.verifier.trust.Trust;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PermitScopeTest {
  @Test
  void anOpenLiteralWinsOverAnActionsVariable() {
    PermitScope scope = scope("GET /orders/search", "GET /orders/{id}", "DELETE /orders/{id}");

    assertThat(needsPermit(scope, "GET", "/orders/search")).isFalse();
    assertThat(needsPermit(scope, "GET", "/orders/7")).isTrue();
    assertThat(needsPermit(scope, "DELETE", "/orders/search")).isTrue();
    assertThat(scope.resemblesOpenRoute("GET", "/orders/7")).isFalse();
    assertThat(scope.resemblesOpenRoute("DELETE", "/orders/Search")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"Search", "s%65arch", "search%0A", "search.json"})
  void aValueLikeTheOpenLiteralIsNeitherOpenNorAnAction(String value) {
    PermitScope scope = scope("GET /orders/search", "GET /orders/{id}");

    assertThat(needsPermit(scope, "GET", "/orders/" + value)).isTrue();
    assertThat(scope.resemblesOpenRoute("GET", "/orders/" + value)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "export",
        "Export",
        "%65xport",
        "export/",
        "export;a=1",
        "export.csv",
        "export%20",
        "7:cancel",
        "7%3ACancel"
      })
  void anActionWinsOverAnOpenWildcardInEverySpelling(String value) {
    PermitScope scope = scope("/orders/*", "POST /orders/export", "POST /orders/{id}:cancel");

    assertThat(needsPermit(scope, "POST", "/orders/" + value)).isTrue();
    assertThat(needsPermit(scope, "POST", "/orders/exports")).isFalse();
  }

  @Test
  void anActionMayWinOverAnOpenRouteThatWinsOverAnother() {
    PermitScope scope =
        scope("GET /users/*/avatar", "GET /users/{id}/{part}", "GET /users/me/avatar");

    assertThat(needsPermit(scope, "GET", "/users/7/avatar")).isFalse();
    assertThat(needsPermit(scope, "GET", "/users/me/avatar")).isTrue();
    assertThat(scope.resemblesOpenRoute("GET", "/users/me/avatar")).isFalse();
  }

  @ParameterizedTest
  @CsvSource({
    "GET /orders/*, GET /orders/{id}",
    "GET /orders/**, GET /orders/export",
    "GET /orders/search, GET /orders/search",
    "GET /orders/search, GET /orders/Search",
    "GET /orders/search, GET /orders/search/",
    "GET /orders/search, GET /orders/{id}/",
    "GET /*/search, GET /orders/{id}",
    "/orders/search, DELETE /orders/{id}",
    "/orders/import, GET /orders/{id}",
    "POST /users/login, DELETE /users/{id}",
    "POST /orders/7:Cancel, POST /orders/{id}:cancel"
  })
  void routesThatNeitherOrderNorExcludeEachOtherAreRefused(String open, String action) {
    assertThatThrownBy(() -> scope(open, action))
        .hasMessageContaining(open + " would let " + action + " through");
  }

  @Test
  void anOpenLiteralWithoutTheTextAfterAVariableIsAnotherRoute() {
    PermitScope scope = scope("POST /orders/search", "POST /orders/{id}:cancel");

    assertThat(needsPermit(scope, "POST", "/orders/search")).isFalse();
    assertThat(needsPermit(scope, "POST", "/orders/search:cancel")).isTrue();
  }

  @Test
  void anOpenGetDoesNotOpenTheHeadOrOptionsOfAnAction() {
    PermitScope scope = scope("GET /orders/search", "HEAD /orders/{id}", "OPTIONS /orders/{id}");
    Request preflight =
        Request.builder("OPTIONS", "api.example", "/orders/search")
            .header("Origin", "https://shop.example")
            .header("Access-Control-Request-Method", "GET")
            .build();

    assertThat(needsPermit(scope, "GET", "/orders/search")).isFalse();
    assertThat(needsPermit(scope, "HEAD", "/orders/search")).isTrue();
    assertThat(scope.needsPermit("/orders/search", () -> preflight)).isTrue();
    assertThat(
            scope("GET /orders/search", "GET /orders/{id}")
                .needsPermit("/orders/search", () -> preflight))
        .isFalse();
  }

  @Test
  void aRouteUnderNoProtectedPathIsRefused() {
    ProtectedPaths paths = new ProtectedPaths(List.of(ProtectedPaths.prefix("/v1")), List.of());

    assertThatThrownBy(() -> new PermitScope(paths, () -> trustWith("POST /v2/pay")))
        .hasMessageContaining("under no protected path");
  }

  @ParameterizedTest
  @CsvSource({"GET,GET,true", "GET,HEAD,true", "GET,PUT,false", "PUT,PUT,true", "PUT,HEAD,false"})
  void anOpenRouteOverlapsItsOwnMethodAndAGetAlsoAHead(
      String open, String action, boolean overlaps) {
    assertThat(OpenRoute.parse(open + " /a").overlaps(action, "/a")).isEqualTo(overlaps);
  }

  @Test
  void aReplacedTrustClosesItsRoutesAtOnce() {
    AtomicReference<Trust> inForce = new AtomicReference<>(trustWith());
    PermitScope scope = new PermitScope(open("GET /orders/*"), inForce::get);
    assertThat(needsPermit(scope, "GET", "/orders/export")).isFalse();

    inForce.set(trustWith("GET /orders/export"));

    assertThat(needsPermit(scope, "GET", "/orders/export")).isTrue();
  }

  static Trust trustWith(String... routes) {
    Trust.Builder trust = Trust.builder("https://api.example");
    Stream.of(routes).forEach(route -> trust.actionType(ActionType.builder(route, route).build()));
    return trust.build();
  }

  private static PermitScope scope(String open, String... routes) {
    Trust trust = trustWith(routes);
    return new PermitScope(open(open), () -> trust);
  }

  private static ProtectedPaths open(String route) {
    return new ProtectedPaths(List.of(), List.of(OpenRoute.parse(route)));
  }

  private static boolean needsPermit(PermitScope scope, String method, String path) {
    return scope.needsPermit(path, () -> Request.builder(method, "api.example", path).build());
  }
}
