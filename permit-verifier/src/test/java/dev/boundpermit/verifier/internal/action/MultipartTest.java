package dev.boundpermit.verifier.internal.action;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.text.FormatException;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MultipartTest {
  private static final String TYPE = "multipart/form-data; boundary=b";
  private static final String HEAD = "Content-Disposition: form-data; name=a";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boundary=b            | ~--b~A: 1~~x~--b--          | true
          boundary=b            | xx--b~A: 1~~x~--b--         | false
          boundary=b            | ~~--b~A: 1~~x~--b--         | false
          boundary=b            | --b~~x~--b--                | true
          boundary=b            | --b~A: 1~~--b--             | true
          boundary=b            | --b~A: 1~--b~~x~--b--       | false
          boundary=b            | --b~A: 1~--b--~~            | false
          a="1"; boundary=b     | --b~~x~--b--                | true
          a="1; boundary=b      | --b~~x~--b--                | false
          BOUNDARY=b            | --b~~x~--b--                | true
          BOUNDARY=boundary     | --boundary~~x~--boundary--  | false
          """)
  void onlyWhatEveryParserSplitsAlikeIsTaken(String parameters, String body, boolean isTaken) {
    assertThat(isTaken(parameters, body)).isEqualTo(isTaken);
  }

  @Test
  void aBoundaryMayHave128Characters() {
    for (int length : new int[] {128, 129}) {
      String boundary = "b".repeat(length);

      assertThat(isTaken("boundary=" + boundary, "--" + boundary + "~~x~--" + boundary + "--"))
          .isEqualTo(length == 128);
    }
  }

  private static boolean isTaken(String parameters, String body) {
    try {
      return !Multipart.parts(
              "multipart/mixed; " + parameters, body.replace("~", "\r\n").getBytes(UTF_8))
          .isEmpty();
    } catch (FormatException refused) {
      return false;
    }
  }

  @Test
  void eachPartHasItsNameAndExactlyItsContent() {
    byte[] body =
        ("--b\r\n"
                + HEAD
                + "\r\n\r\n\r\n--b\r\n"
                + HEAD
                + "; filename=\"é\"\r\n\r\n1\r\n\r\n2\n\r\n--b--")
            .getBytes(UTF_8);

    assertThat(Multipart.parts(TYPE, body))
        .map(
            part ->
                part.name()
                    + '|'
                    + part.filename()
                    + '|'
                    + new String(body, part.offset(), part.length(), UTF_8))
        .containsExactly("a|null|", "a|é|1\r\n\r\n2\n");
  }

  @Property(seed = "16", tries = 2000)
  void anyBodyIsSplitWithinItsBoundsOrRefused(
      @ForAll("bodies") String text, @ForAll boolean isForm) {
    byte[] body = text.getBytes(UTF_8);
    List<Multipart.Part> parts;
    try {
      parts = Multipart.parts(isForm ? TYPE : "multipart/mixed; boundary=b", body);
    } catch (FormatException refused) {
      assertThat(refused).hasMessageStartingWith("the multipart body ");
      return;
    }

    assertThat(parts).hasSize(text.split("--b", -1).length - 2);
    for (Multipart.Part part : parts) {
      assertThat(new String(body, part.offset(), part.length(), UTF_8)).doesNotContain("--b");
    }
  }

  @Provide
  Arbitrary<String> bodies() {
    return Arbitraries.of(
            "\r\n",
            "\r\n",
            "\r\n\r\n",
            "\n",
            "--b",
            "\r\n--b\r\n",
            "--",
            HEAD,
            HEAD + "\r\n\r\n",
            "x")
        .list()
        .ofMaxSize(6)
        .map(pieces -> "--b\r\n" + String.join("", pieces) + "\r\n--b--");
  }
}
