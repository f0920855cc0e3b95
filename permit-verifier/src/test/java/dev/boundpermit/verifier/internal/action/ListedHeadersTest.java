package dev.boundpermit.verifier.internal.action;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.core.Request;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;

class ListedHeadersTest {
  @Test
  void everyPunctuationMarkIsReadAsAHyphen() {
    for (char c : "!#$%&'*+-.^_`|~{".toCharArray()) {
      assertThat(ListedHeaders.hyphenated("a" + c + "z")).isEqualTo("a-z");
    }
    assertThat(ListedHeaders.hyphenated("a1z")).isEqualTo("a1z");
  }

  @Test
  void aContentHeaderCanBeListedOnlyInTheSpellingThatTheProxyPassesOn() {
    assertThat(ListedHeaders.listable("Content-Language")).isEqualTo("content-language");
    assertThat(ListedHeaders.listable("X_Tenant")).isEqualTo("x_tenant");
    assertThatThrownBy(() -> ListedHeaders.listable("Content_Language"))
        .hasMessageContaining("the proxy removes");
  }

  @Test
  void connectionMayNameAnyHeaderButAListedOne() {
    assertThat(readWithConnection("close")).isEqualTo(Map.of("x-tenant", "acme"));
    assertThatThrownBy(() -> readWithConnection("X-Tenant"))
        .hasMessageContaining("Connection names");
  }

  private static Map<String, String> readWithConnection(String options) {
    return ListedHeaders.read(
        Request.builder("GET", "a", "/")
            .header("X-Tenant", "acme")
            .header("Connection", options)
            .build(),
        Set.of("x-tenant"));
  }
}
