package dev.boundpermit.verifier.internal.fetch;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.net.InetSocketAddress;
import java.net.ProxySelector;
import java.net.URI;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which proxy is chosen. No connection is made. */
class ProxySettingsTest {
  private static final String URL = "https://keys.issuer.example/jwks.json";
  private static final String PROXY = "proxy.example:3128";

  private final Map<String, String> environment = new HashMap<>(Map.of("HTTPS_PROXY", PROXY));
  private final Properties properties = new Properties();
  private ProxySelector jvm = ProxySelector.of(null);

  @ParameterizedTest
  @CsvSource({
    "http://proxy.example:3128/, proxy.example:3128",
    "HTTP://proxy.example, proxy.example:80",
    "' proxy.example:8080 ', proxy.example:8080",
    "http://my_proxy:3128, my_proxy:3128",
    "http://ann:p%40ss@[2001:db8::1]:3128, [2001:db8::1]:3128",
    "'', direct"
  })
  void theVariableIsReadAsPeopleWriteIt(String value, String proxy) {
    environment.put("HTTPS_PROXY", value);
    assertThat(choice(URL)).isEqualTo(proxy);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "socks5://ann:secret@proxy.example:1080",
        "https://ann:secret@proxy.example",
        "http://ann:secret word@proxy.example",
        "http://secret:1/2@proxy.example",
        "http://secret#@proxy.example",
        "http://secret?@proxy.example",
        "http://proxy.example:99999",
        "http://proxy.example:port",
        "http://",
        "http:x://"
      })
  void aValueThatIsNoHttpProxyFailsWithoutShowingItself(String value) {
    environment.put("HTTPS_PROXY", value);
    assertThatThrownBy(() -> choice(URL))
        .hasMessageStartingWith("HTTPS_PROXY is not a URL")
        .hasMessageNotContaining("secret")
        .hasNoCause();
    assertThat(choice("http://127.0.0.1:8080/jwks.json")).isEqualTo("direct");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          *                          | keys.issuer.example      | true
          issuer.example             | keys.issuer.example      | true
          a.example, .ISSUER.example | keys.issuer.example      | true
          *.issuer.example           | issuer.example.          | true
          suer.example               | keys.issuer.example      | false
          keys.issuer.example        | issuer.example           | false
          ,.,                        | issuer.example           | false
          issuer.example:443         | issuer.example           | true
          issuer.example:443         | issuer.example:8443      | false
          192.0.2.7                  | 192.0.2.7                | true
          2.7                        | 192.0.2.7                | false
          192.0.2.0/29               | 192.0.2.7                | true
          192.0.2.0/29               | 192.0.2.8                | false
          192.0.2.0/33               | 192.0.2.0                | false
          0.0.0.0/0                  | issuer.example           | false
          0.0.0.0/0                  | [2001:db8::1]            | false
          2001:db8::/32              | [2001:db8::1]            | true
          [2001:db8:0::1]:8443       | [2001:db8::1]:8443       | true
          2001:db8:::1               | [2001:db8::1]            | false
          """)
  void noProxyNamesTheHostsThatAreReachedDirectly(String entries, String host, boolean isDirect) {
    environment.put("NO_PROXY", entries);
    assertThat(choice("https://" + host + "/jwks.json")).isEqualTo(isDirect ? "direct" : PROXY);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"http://localhost", "http://127.0.0.1:1", "http://[::1]", "https://127.0.0.2"})
  void loopbackIsNeverProxied(String url) {
    environment.put("HTTP_PROXY", PROXY);
    jvm = ProxySelector.of(InetSocketAddress.createUnresolved("jvm.example", 1));
    assertThat(choice(url)).isEqualTo("direct");
  }

  @Test
  void lowerCaseWinsAndHttpProxyIsNotForHttps() {
    environment.put("https_proxy", "lower.example:1");
    assertThat(choice(URL)).isEqualTo("lower.example:1");
    environment.clear();
    environment.put("HTTP_PROXY", PROXY);
    assertThat(choice(URL)).isEqualTo("direct");
  }

  @Test
  void theSettingsOfTheJvmWinEvenWhereTheyExcludeAHost() {
    properties.setProperty("https.proxyHost", "jvm.example");
    assertThat(choice(URL)).isEqualTo("direct");
    jvm = ProxySelector.of(InetSocketAddress.createUnresolved("jvm.example", 1));
    assertThat(choice(URL)).isEqualTo("jvm.example:1");
  }

  private String choice(String url) {
    return new ProxySettings(environment, properties, jvm)
        .of(URI.create(url))
        .map(Object::toString)
        .orElse("direct");
  }
}
