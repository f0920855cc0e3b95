package dev.boundpermit.verifier.internal.action;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RouteTableTest {
  @ParameterizedTest
  @ValueSource(strings = {"GET /", "GET /a", "GET /{id}"})
  void aTableWithOneRouteOfAnyKindIsNotEmpty(String route) {
    assertThat(new RouteTable(List.of(Route.parse(route))).isEmpty()).isFalse();
    assertThat(new RouteTable(List.of()).isEmpty()).isTrue();
  }

  @ParameterizedTest
  @CsvSource({"GET /{id}:cancel, :cancel", "GET /{id}:cancel, :cancel.json", "GET /a, a.b.c"})
  void aSegmentResemblesARouteEvenWithAnEmptyVariable(String text, String segment) {
    Route route = Route.parse(text);

    assertThat(new RouteTable(List.of(route)).resembling(List.of(segment))).containsExactly(route);
  }

  @Test
  void variablesShareAPathOnlyIfOneEndingEndsTheOther() {
    Route plain = Route.parse("GET /{id}");
    Route json = Route.parse("GET /{id}.json");

    assertThat(json.winsOver(plain)).isTrue();
    assertThat(json.winsOver(Route.parse("GET /{id}.csv"))).isFalse();
    assertThat(Route.parse("GET /{id}/a").conflictsWith(Route.parse("GET /{id}.json/{part}")))
        .isTrue();
  }
}
