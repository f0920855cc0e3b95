package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.fixtures.PathSpellings;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.DispatcherType;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Who gets through with no permit. */
class FilterScopeTest extends Application {
  @ParameterizedTest
  @EnumSource
  void noSpellingOfAProtectedPathReachesTheApplication(Container container) throws Exception {
    filter.protect("/v1/**").open("/v1/open/**", "GET /v1/transfers");
    start(container);
    for (String path : PathSpellings.OF_TRANSFERS) {
      assertThat(RawHttpConnection.bare(port, "POST " + path).status()).as(path).isIn(400, 403);
    }
    assertThat(
            RawHttpConnection.bare(port, "GET /v1/transfers", "X-HTTP-Method-Override: POST")
                .status())
        .isEqualTo(403);
    assertThat(RawHttpConnection.bare(port, "GET /v1/transfers?%5Fmethod=POST").status())
        .isEqualTo(403);
    assertThat(calls).hasValue(0);
    for (String line :
        List.of(
            "GET /v1/transfers?page=2&q=%E9",
            "POST /v1/open",
            "POST /v1/open/a%20b/",
            "GET /v10",
            "GET /docs/;s=1",
            "GET /.well-known/x",
            "GET /")) {
      assertThat(RawHttpConnection.bare(port, line).status()).as(line).isEqualTo(201);
    }
  }

  @ParameterizedTest
  @EnumSource
  void anOpenPathCannotDispatchToAProtectedOne(Container container) throws Exception {
    filter.open("/door/*");
    AtomicBoolean reached = new AtomicBoolean();
    handler =
        (request, response) -> {
          if (request.getDispatcherType() != DispatcherType.REQUEST) {
            reached.set(true);
            return;
          }
          switch (request.getRequestURI()) {
            case "/door/forward" ->
                request.getRequestDispatcher("/v1/transfers").forward(request, response);
            case "/door/include" ->
                request.getRequestDispatcher("/v1/transfers").include(request, response);
            case "/door/async" -> request.startAsync().dispatch("/v1/transfers");
            default -> response.sendError(418);
          }
        };
    start(container);
    for (String way : List.of("forward", "include", "async")) {
      assertThat(RawHttpConnection.bare(port, "POST /door/" + way).body())
          .as(way)
          .contains("was dispatched to one that does");
    }
    assertThat(reached).isFalse();
    assertThat(RawHttpConnection.bare(port, "POST /door/error").body()).isEqualTo("error page 418");
  }

  @Test
  void settingsThatLeaveARouteUnprotectedDoNotBuild() {
    Map<String, UnaryOperator<PermitFilter.Builder>> wrong =
        Map.of(
            "under no protected path", builder -> builder.protect("/v1/transfers"),
            "/v1/** would let", builder -> builder.open("/v1/**"),
            "would let POST /v1/accounts/{account}/transfers",
                builder -> builder.open("/v1/accounts/x/*"),
            "an open route is such as", builder -> builder.open("health"),
            "a protected path is a plain prefix", builder -> builder.protect("/v1/*/x"),
            "the public origin is", builder -> builder.publicOrigin(URI.create("api.example")),
            "cannot be repeated", builder -> builder.repeatFields("SET-cookie"),
            "both effected and nothing done",
                builder ->
                    builder.effectedStatuses(List.of(200)).nothingDoneStatuses(List.of(200)));
    wrong.forEach(
        (message, change) ->
            assertThatThrownBy(
                    () -> change.apply(PermitFilter.builder(agent.verifier(store).build())).build())
                .hasMessageContaining(message));
  }
}
