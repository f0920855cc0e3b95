package dev.boundpermit.core;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RequestTest {
  private final Request request =
      Request.builder("POST", "a.example", "/")
          .header("X-b", "1")
          .header("Accept", " a ")
          .header("x-B", "2")
          .header("_", "")
          .header("X-B", "0")
          .build();

  @Test
  void linesAreFoundInAnyLetterCaseAndKeepTheirOrder() {
    assertThat(request.headerNames()).containsExactly("_", "accept", "x-b");
    assertThat(request.headerNames().contains("ACCEPT")).isTrue();
    assertThat(request.headers("X-B")).containsExactly("1", "2", "0");
    assertThat(request.headers("accept")).containsExactly("a");
    assertThat(request.headers("_")).containsExactly("");
    assertThat(request.headers("x")).isEmpty();
  }

  @Test
  void anotherBodyIsCopiedAndChangesNothingElse() {
    byte[] body = {1};
    Request other = request.withBody(body);
    body[0] = 2;

    assertThat(other.body()).containsExactly(1);
    assertThat(other.headers("x-b")).hasSize(3);
    assertThat(request.body()).isEmpty();
  }
}
