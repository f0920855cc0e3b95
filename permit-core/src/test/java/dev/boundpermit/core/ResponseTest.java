package dev.boundpermit.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class ResponseTest {
  private final Response ok = Response.json(200, "{}");

  @Test
  void itIsAValue() {
    assertThat(ok)
        .isEqualTo(Response.json(200, "{}"))
        .hasSameHashCodeAs(Response.json(200, "{}"))
        .hasToString("Response[200, 2 bytes]")
        .isNotIn(Response.json(599, "{}"), Response.json(200, "[]"), ok.withHeader("A", ""), "{}");
    assertThat(ok.hashCode()).isNotEqualTo(Response.json(201, "{}").hashCode());
    ok.body()[0] = 0;
    assertThat(ok.body()).asString(UTF_8).isEqualTo("{}");
    assertThat(ok.withHeader("Link", "a").withHeader("LINK", "b").headers().get("link"))
        .containsExactly("a", "b");
  }

  @Test
  void whatHttpCannotCarryIsRefused() {
    assertThatIllegalArgumentException().isThrownBy(() -> Response.json(199, ""));
    assertThatIllegalArgumentException().isThrownBy(() -> Response.json(600, ""));
    assertThatIllegalArgumentException().isThrownBy(() -> ok.withHeader("A", "b\r\nSet-Cookie: c"));
    assertThatIllegalArgumentException().isThrownBy(() -> ok.withHeader("A: b", "c"));
  }
}
