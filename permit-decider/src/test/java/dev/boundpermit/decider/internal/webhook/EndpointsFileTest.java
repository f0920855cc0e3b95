package dev.boundpermit.decider.internal.webhook;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.decider.WebhookEvent;
import java.io.IOException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class EndpointsFileTest {
  private static final String URL = "https://bot.example/hook?token=t0ps3cret";
  private static final String FILE =
      """
      endpoints:
        - name: bot
          url: %s
          secrets: [%s]
          events: [approval, kill_switch.set]
      """
          .formatted(URL, Receiver.SECRET);

  @TempDir Path folder;

  @Test
  void aFileReadsTheSameHoweverItIsSaved() throws IOException {
    for (String saved : List.of(FILE, "\uFEFF" + FILE.replace("\n", " \r\n\r\n"))) {
      EndpointSettings endpoint = load(saved).get(0);

      assertThat(endpoint.url()).hasToString(URL);
      assertThat(endpoint.secrets().get(0).sign("id", 1, new byte[0]))
          .isEqualTo(SigningSecret.parse(Receiver.SECRET + '\n').sign("id", 1, new byte[0]));
      assertThat(endpoint.events())
          .hasSize(7)
          .contains(WebhookEvent.APPROVAL_DENIED, WebhookEvent.KILL_SWITCH_SET);
      assertThat(endpoint).hasToString("the webhook endpoint bot");
    }
  }

  @Test
  void httpIsForLoopbackOrByChoice() throws IOException {
    String http = FILE.replace("https", "http");

    assertThat(load(http + "    allow_http: true\n")).hasSize(1);
    assertThat(load(http.replace("bot.example", "localhost"))).hasSize(1);
    assertThatThrownBy(() -> load(http + "    allow_http: false\n")).hasMessageContaining("https");
  }

  static Stream<Arguments> mistakes() {
    String secret = Receiver.SECRET;
    return Stream.of(
        Arguments.of("https:", "http:", "must be https"),
        Arguments.of("https://bot.example", "http://localhost.example", "must be https"),
        Arguments.of("https://", "", "start with https://"),
        Arguments.of("example/", "example:99999/", "valid host and port"),
        Arguments.of("https://", "https://me:t0ps3cret@", "no user"),
        Arguments.of("/hook", "/ho ok", "line 3, endpoints[0].url: expected a URL"),
        Arguments.of("url: ", "url:", "not valid YAML"),
        Arguments.of("url: ", "url:\u00a0", "no-break space"),
        Arguments.of("url: ", "url: \"", "not valid YAML"),
        Arguments.of("url: " + URL, URL + ": url", "unknown setting"),
        Arguments.of("secrets: [", "secret: [", "line 4, endpoints[0].secret: unknown setting"),
        Arguments.of("[" + secret + "]", secret, "expected a list"),
        Arguments.of("[" + secret + "]", "{" + secret + "}", "no value"),
        Arguments.of("[" + secret + "]", "{" + secret + ": 1, " + secret + ": 2}", "given twice"),
        Arguments.of(secret, "", "from 1 to 8 secrets"),
        Arguments.of(secret, "*" + secret, "aliases"),
        Arguments.of(secret, "!" + secret + "!x y", "line 4"),
        Arguments.of(secret, "“" + secret + "”", "curly quote"),
        Arguments.of("whsec_", "", "a secret is whsec_"),
        Arguments.of(secret, secret.substring(0, 22), "24 to 64"),
        Arguments.of(secret, secret + "!", "base64"),
        Arguments.of("name: bot", "name: " + secret, "small letters"),
        Arguments.of("approval,", "approve,", "approval.proposed, approval.granted"),
        Arguments.of("approval, kill_switch.set", "", "is empty"),
        Arguments.of("    events", "    timeout_seconds: 61\n    events", "1 to 60"),
        Arguments.of("endpoints:\n", FILE, "same name"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsNamedAndNoSecretIsShown(String right, String wrong, String cause) {
    assertThatThrownBy(() -> load(FILE.replace(right, wrong)))
        .hasMessageContainingAll("hooks.yaml: line", cause)
        .satisfies(
            thrown -> {
              for (Throwable e = thrown; e != null; e = e.getCause()) {
                assertThat(e.getMessage()).doesNotContain("t0ps3cret", "bot.example", "YWFh");
              }
            });
  }

  @Test
  void aUrlOrASecretInPlaceOfThePathIsNotShown() {
    for (String wrong : List.of(URL, Receiver.SECRET)) {
      assertThatThrownBy(() -> EndpointsFile.load(Path.of(wrong)))
          .hasMessageStartingWith("give the path")
          .hasMessageNotContainingAny("t0ps3cret", "YWFh");
    }
  }

  private List<EndpointSettings> load(String text) throws IOException {
    return EndpointsFile.load(Files.writeString(folder.resolve("hooks.yaml"), text));
  }
}
