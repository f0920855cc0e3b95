package dev.boundpermit.decider.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.boundpermit.decider.ActionRequest;
import dev.boundpermit.decider.DeciderFixture;
import dev.boundpermit.decider.PolicySet;
import java.math.BigDecimal;
import java.net.URL;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ParamEffectsTest {
  private static final String URL =
      "url: {hosts: [partner.example, b\u00fccher.example, 198.51.100.1], include_subdomains: true, cidrs: [192.0.2.0/24, '2001:db8::/32'], schemes: [HTTPS], opaque: {extra: [go.example]}}";

  private static String match(String condition, Object value) {
    return match("to", condition, value);
  }

  private static String match(String param, String condition, Object value) {
    ActionAssessment action =
        DeciderFixture.assess(
            PolicySet.parse(
                DeciderFixture.with(
                        "param_effects: [{param: "
                            + param
                            + ", add_effects: [hit], "
                            + condition
                            + "}]")
                    + "  hit: {}\n"),
            ActionRequest.builder("pay").params(Map.of(param, value)).build());
    return action.badUrl().isPresent()
        ? "malformed"
        : action.opaque() ? "opaque" : String.valueOf(action.effects().contains("hit"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      true | https://partner.example HTTPS://PARTNER.EXAMPLE..:443/x https://p%61rtner.example?a https://a.b.partner.example#x
      true | https://other.example@partner.example/ https://a@b:c@partner.example:/ https://xn--bcher-kva.example https://B\u00dcCHER\u3002example
      true | https://192.0.2.7 https://0xc0000207 https://3221225991 https://0300.0.2.07 https://192.0.519 https://192.519 https://0xC0.0x0.0x2.0x7.
      true | https://[::ffff:192.0.2.7] https://[::ffff:c000:207]:8 https://[2001:DB8:0::1] https://\uff11\uff19\uff12.0.2.7 https://0xc6336401 https://000000300.0.2.7
      false | https://rabbit.ly https://notpartner.example https://partner.example.evil https://partner.example@other.example http://partner.example
      false | https://other.example/partner.example https://other.example#@partner.example https://192.0.3.7 https://[::1] https://1.2.3.4.5
      opaque | https://bit.ly/x http://BIT.LY./ https://go.example https://www.bit.ly/x https://m.tinyurl.com https://www.go.example
      malformed | partner.example //partner.example https:partner.example https:///x https://a\\@partner.example https://partner.example\\@a
      malformed | https://p%2561rtner.example https://partner.example%2f https://a..b https://a:99999 https://a:x https://[::1 https://[::1%25e] https://192.0.2.08 https://192.0.2.256 https://\ud83c\udd30.example https://a\uff0fb
      """)
  void aUrlIsMatchedInCanonicalForm(String due, String urls) {
    assertThat(urls.split(" ", -1))
        .allSatisfy(url -> assertThat(match(URL, url)).as(url).isEqualTo(due));
  }

  @Test
  void aUrlIsAStringOnOneLine() {
    assertThat(List.of(7, List.of("https://partner.example"), "https://part\tner.example"))
        .allMatch(value -> match(URL, value).equals("malformed"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      ext-.* | ext-1 | true
      ext- | ext-1 | false
      ext-\\w+ | ext-m\u00fcller | true
      [\\d.]+ | \u0661.5 | true
      \\A\\S+\\Z | a\u2003b | false
      a{,2}[]x] | aa] | true
      [[a]\\u00e9 | [\u00e9 | true
      (?i)(?P<n>ab){2} | ABab | true
      """)
  void aPatternMeansWhatItDoesInPython(String pattern, String value, String due) {
    assertThat(match("pattern: '" + pattern + "'", value)).isEqualTo(due);
  }

  @Test
  void aValueThatIsNoStringCannotSlipPastAPattern() {
    assertThat(List.of(12, true, List.of("x"), Map.of()))
        .allMatch(value -> match("pattern: '12|True'", value).equals("true"));
  }

  @Test
  void aSecondLineDoesNotEvadeAPattern() {
    assertThat(List.of("a\nDROP TABLE b", "DROP TABLE b\r\n", "a\u2028DROP TABLE b"))
        .allMatch(value -> match("pattern: '.*DROP TABLE.*'", value).equals("true"));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "^ext-",
        "\\.ru$",
        "(?i)\\Aext",
        "a\\Z",
        "^a|b$",
        "^a$|^b",
        "(^a|^b)",
        "(^a|b$)",
        "(^|\\.)a\\.example$",
        "^/admin(/|$)",
        "(^|\\s)a(\\s|$)",
        "^a.*",
        ".*a$|^b.*"
      })
  void aPatternThatWasWrittenForASearchIsRefused(String pattern) {
    assertThatThrownBy(() -> match("pattern: '" + pattern + "'", ""))
        .hasMessageContainingAll("line 10", "anchored at one end");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "^a$",
        "^(b|a)$",
        "^b$|^a$",
        "(?i)\\Aa\\Z",
        "[^$]",
        "\\^|a",
        "\\$|a",
        "(^a|^b)$",
        "(?i).*(^|\\s)a(\\s|$).*",
        "(?m).*^a.*"
      })
  void aPatternWithBothAnchorsOrNoneIsKept(String pattern) {
    assertThat(match("pattern: '" + pattern + "'", "a")).isEqualTo("true");
  }

  /** An engine that backtracks would never end. */
  @Test
  void aPatternThatWouldBacktrackForEverEnds() {
    assertThat(match("pattern: '(a+)+b'", "a".repeat(50_000))).isEqualTo("false");
  }

  @ParameterizedTest
  @ValueSource(strings = {"(a)\\1", "(?=a)", "(", "((a{999}){999}){999}", "\\bword", "[\\W]"})
  void aPatternThatCannotBeMatchedSoIsRefused(String pattern) {
    assertThatThrownBy(() -> match("pattern: '" + pattern + "'", ""))
        .hasMessageStartingWith("line 10, policies[0].param_effects[0].pattern: the pattern");
  }

  @Test
  void noSpellingOfANumberOrOfAnIEvadesAPattern() {
    assertThat(List.of("5e2", "500.00", "5.0e2"))
        .allMatch(number -> match("pattern: '\\d{3}'", new BigDecimal(number)).equals("true"));
    assertThat(match("pattern: '\\d{3}'", new BigDecimal("5e1"))).isEqualTo("false");
    assertThat(List.of("adm\u0131n", "ADM\u0130N"))
        .allMatch(name -> match("pattern: '(?i)admin'", name).equals("true"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"[1-9]\\d{3}", "\\d{4}\\.\\d\\d"})
  void anAmountMatchesHoweverItIsSent(String pattern) {
    String condition = "pattern: '" + pattern + "'";
    assertThat(List.of(5000, "5000", "5000.00", " +05000.", "5e3", new BigDecimal("5e3")))
        .allMatch(amount -> match("amount", condition, amount).equals("true"));
    assertThat(match("amount", condition, "500.00")).isEqualTo("false");
    assertThat(match("to", condition, "05000")).as("any other string is text").isEqualTo("false");
  }
}
