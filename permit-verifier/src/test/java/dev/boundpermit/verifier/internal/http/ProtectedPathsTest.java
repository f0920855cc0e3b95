package dev.boundpermit.verifier.internal.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ProtectedPathsTest {
  private static final ProtectedPaths ALL_BUT_OPEN =
      new ProtectedPaths(
          List.of(),
          Stream.of("GET /docs/**", "GET /files/*", "/users/*/avatar", "GET /health")
              .map(OpenRoute::parse)
              .toList());
  private static final ProtectedPaths UNDER_V1 =
      new ProtectedPaths(List.of(ProtectedPaths.prefix("/v1")), List.of());
  private static final String[] PREFLIGHT = {
    "Origin: https://app.example", "Access-Control-Request-Method: GET"
  };

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/docs",
        "/docs/",
        "/docs/group%2Fproject",
        "/docs/a%252Fb",
        "/docs/a%5Cb",
        "/docs/100%25.txt",
        "/docs/100%",
        "/docs//a",
        "/docs/a;jsessionid=1",
        "/docs/compare/a...b",
        "/docs/.well-known/a",
        "/docs/caf%C3%A9%20menu",
        "/docs/what%3F",
        "/docs/a?q=100%",
        "/docs/a?100%",
        "/docs/a?q=%FF&next=../../admin",
        "/docs/a?q=_method",
        "/files/a%20b",
        "/files/a;v=1",
        "/users/7/avatar/"
      })
  void aTargetPassesIfEveryReadingOfItIsOpen(String target) {
    assertThat(needsPermit(ALL_BUT_OPEN, "GET", target)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/docs/..%2Fadmin",
        "/docs/a%2F..%2F..%2Fadmin",
        "/docs/%2e%2e%5cadmin",
        "/docs/a\\..\\..\\admin",
        "/docs/%25252e%25252e/admin",
        "/docs/%%32e%%32e/admin",
        "/docs/..;/admin",
        "/docs/;x/../admin",
        "/docs/.%09./admin",
        "/docs/%20../admin",
        "/docs/%c0%ae%c0%ae/admin",
        "/docs/%u002e%u002e/admin",
        "/docs/%EF%BC%8E%EF%BC%8E/admin",
        "/docs/%E2%80%A5/admin",
        "/docs%2Fa",
        "/docs;x/a",
        "//docs/a",
        "/%64ocs/a",
        "/files/a%2Fb",
        "/files/a%5Cb",
        "/files/%2F",
        "/files/;x",
        "/users//avatar",
        "/users/7%3F/avatar",
        "/users/7%23/avatar",
        "/users/7;/avatar",
        "/health//",
        "*"
      })
  void aTargetNeedsAPermitIfOneReadingOfItIsNotOpen(String target) {
    assertThat(needsPermit(ALL_BUT_OPEN, "GET", target)).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/v1%2Fpay",
        "//host/v1/pay",
        "/\\host/v1/pay",
        "/%2Fhost/v1/pay",
        "/;x/v1",
        "/%EF%BD%961/pay",
        "/a/..%2Fv1"
      })
  void aPathIsProtectedIfOneReadingOfItIs(String target) {
    assertThat(needsPermit(UNDER_V1, "POST", target)).isTrue();
    assertThat(needsPermit(UNDER_V1, "POST", "/v2/a%2Fv1;b//100%")).isFalse();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/shop/api;orders",
        "/shop/api;orders/7",
        "/shop;a/api;orders;b",
        "/shop;xxxxorders/api"
      })
  void aParameterCannotStandForAProtectedSegment(String target) {
    var paths = new ProtectedPaths(List.of(ProtectedPaths.prefix("/shop/api/orders")), List.of());
    assertThat(needsPermit(paths, "POST", target)).isTrue();
    for (String other :
        List.of("/shop/;jsessionid=1", "/shop/api;v=1/news", "/shop/api/news;orders")) {
      assertThat(needsPermit(paths, "POST", other)).as(other).isFalse();
    }
  }

  /** A proxy in front, or a router that mounts another, strips {@code /pay}. */
  @ParameterizedTest
  @ValueSource(strings = {"//host/v1", "/\\host/v1", "/%2Fhost/v1", "/%252Fhost/v1", "///host//v1"})
  void whatFollowsAPrefixMayBeginWithAHostToo(String rest) {
    var paths = new ProtectedPaths(List.of(ProtectedPaths.prefix("/pay/v1")), List.of());
    assertThat(needsPermit(paths, "POST", "/pay" + rest)).isTrue();
    assertThat(needsPermit(paths, "POST", "/pay/v2" + rest)).isFalse();
  }

  @ParameterizedTest
  @ValueSource(strings = {"X_HTTP_Method", "X.HTTP.Method.Override", "x~method-override"})
  void aFieldThatNamesAnotherMethodCountsWithAnyPunctuation(String name) {
    assertThat(needsPermit(ALL_BUT_OPEN, "GET", "/docs/a", name + ": DELETE")).isTrue();
  }

  @Test
  void aPathWithTooManyReadingsNeedsAPermit() {
    assertThat(needsPermit(UNDER_V1, "GET", "/a/%" + "25".repeat(3))).isFalse();
    assertThat(needsPermit(UNDER_V1, "GET", "/a/%" + "25".repeat(30_000))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/docs/a?_method=DELETE",
        "/docs/a?x=1;_method=DELETE",
        "/docs/a?x=100%&%5Fmethod=DELETE",
        "/docs/a?+_method=DELETE",
        "/docs/a;_method=DELETE",
        "/docs/a%3F_method=DELETE"
      })
  void aParameterThatNamesAnotherMethodClosesARouteWithAMethod(String target) {
    assertThat(needsPermit(ALL_BUT_OPEN, "GET", target)).isTrue();
  }

  @Test
  void aPreflightPassesWhereTheRequestThatItAsksAboutWould() {
    assertThat(needsPermit(ALL_BUT_OPEN, "OPTIONS", "/docs/a", PREFLIGHT)).isFalse();
    assertThat(needsPermit(ALL_BUT_OPEN, "OPTIONS", "/pay", PREFLIGHT)).isTrue();
    assertThat(needsPermit(ALL_BUT_OPEN, "POST", "/docs/a", PREFLIGHT)).isTrue();
    assertThat(needsPermit(ALL_BUT_OPEN, "OPTIONS", "/docs/a", PREFLIGHT[1])).isTrue();
    assertThat(
            needsPermit(
                ALL_BUT_OPEN,
                "OPTIONS",
                "/docs/a",
                PREFLIGHT[0],
                "Access-Control-Request-Method: DELETE"))
        .isTrue();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Content-Length: 2", "Transfer-Encoding: chunked", "X-HTTP-Method-Override: POST"})
  void aPreflightCarriesNoAction(String field) {
    assertThat(needsPermit(ALL_BUT_OPEN, "OPTIONS", "/docs/a", PREFLIGHT[0], PREFLIGHT[1], field))
        .isTrue();
  }

  @Test
  void anActionThatAPreflightCouldReachIsRefusedAtTheStart() {
    var unused =
        new PermitScope(ALL_BUT_OPEN, () -> PermitScopeTest.trustWith("DELETE /docs/{id}"));
    assertThatThrownBy(
            () ->
                new PermitScope(
                    ALL_BUT_OPEN, () -> PermitScopeTest.trustWith("OPTIONS /docs/{id}")))
        .hasMessageContaining("GET /docs/** would let OPTIONS /docs/{id} through");
  }

  private static boolean needsPermit(
      ProtectedPaths paths, String method, String target, String... fields) {
    Request.Builder builder = Request.builder(method, "api.example", target);
    for (String field : fields) {
      String[] parts = field.split(":", 2);
      builder.header(parts[0], parts[1]);
    }
    Request head = builder.build();
    return paths.needsPermit(head.path(), () -> head);
  }
}
