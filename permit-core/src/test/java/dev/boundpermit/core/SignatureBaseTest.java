package dev.boundpermit.core;

import static dev.boundpermit.core.PublicData.list;
import static dev.boundpermit.core.PublicData.map;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.sf.BareItem;
import dev.boundpermit.core.internal.sf.FieldParser;
import dev.boundpermit.core.internal.sf.Member;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SignatureBaseTest {
  private static final Request REQUEST =
      Request.builder("POST", "Pay.Example:443", "/a%2Db?x=1+2&caf%C3%A9=&twice=1&twice=2")
          .header("Dict", " a=1,   b=(x  y);p ")
          .header("dict", "c")
          .header("List", "1.50,  \"s\"")
          .header("Latin", "é")
          .header("Empty", "")
          .build();

  private static String base(Request request, String components) {
    Member.InnerList input = (Member.InnerList) FieldParser.list(components).get(0);
    return SignatureBase.of(request, input, SignatureBase.AbsentQuery.QUESTION_MARK);
  }

  @TestFactory
  Stream<DynamicTest> theRfcsRequestsAreValidOrNotAsItSays() throws IOException {
    Map<?, ?> suite = map(PublicData.json(PublicData.folder("rfc9421").resolve("ed25519.json")));
    VerificationKey key = VerificationKey.parse(JsonWriter.compact(suite.get("key")));
    return list(suite.get("cases")).stream()
        .map(PublicData::map)
        .map(
            test ->
                dynamicTest(
                    (String) test.get("id"),
                    () -> assertThat(isSigned(test, key)).isEqualTo(test.get("valid"))));
  }

  private static boolean isSigned(Map<?, ?> test, VerificationKey key) {
    Request.Builder builder =
        Request.builder(
            (String) test.get("method"),
            (String) test.get("authority"),
            (String) test.get("target"));
    list(test.get("headers"))
        .forEach(line -> builder.header((String) list(line).get(0), (String) list(line).get(1)));
    Request request = builder.build();
    String input = Binding.field(request, "Signature-Input").split("=", 2)[1];
    Member.Item signature = FieldParser.item(Binding.field(request, "Signature").split("=", 2)[1]);
    return key.verifies(
        base(request, input).getBytes(US_ASCII), ((BareItem.Bytes) signature.value()).decode());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "@method"                       | POST
      "@scheme"                       | https
      "@authority"                    | pay.example
      "@target-uri"                   | https://pay.example/a%2Db?x=1+2&caf%C3%A9=&twice=1&twice=2
      "@request-target"               | /a%2Db?x=1+2&caf%C3%A9=&twice=1&twice=2
      "@path"                         | /a%2Db
      "@query"                        | ?x=1+2&caf%C3%A9=&twice=1&twice=2
      "@query-param";name="x"         | 1%202
      "@query-param";name="caf%C3%A9" | ''
      "dict"                          | a=1,   b=(x  y);p, c
      "dict";sf                       | a=1, b=(x y);p, c
      "dict";key="b"                  | (x y);p
      "dict";key="c"                  | ?1
      "list";sf                       | 1.5, "s"
      "dict";bs                       | :YT0xLCAgIGI9KHggIHkpO3A=:, :Yw==:
      "latin";bs                      | :6Q==:
      "empty"                         | ''
      """)
  void eachComponentHasItsValue(String component, String value) {
    assertThat(base(REQUEST, "(" + component + ");created=1"))
        .isEqualTo(
            component + ": " + value + "\n\"@signature-params\": (" + component + ");created=1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
      "@status"                             | no such component
      "@signature-params"                   | no such component
      "@path";req                           | no parameters
      "@path" "@path"                       | covered twice
      "dict";sf;key="a" "dict";key="a";sf   | covered twice
      "@query-param"                        | one parameter
      "@query-param";name="twice"           | 2 times
      "@query-param";name="none"            | 0 times
      "absent"                              | no field
      "Dict"                                | no field
      dict                                  | not a string
      "dict";tr                             | parameters are
      "dict";bs;sf                          | neither sf nor key
      "dict";key="z"                        | no such member
      "latin"                               | beyond ASCII
      """)
  void aComponentWithoutOneValueIsRefused(String components, String cause) {
    assertThatThrownBy(() -> base(REQUEST, "(" + components + ")"))
        .isInstanceOf(FormatException.class)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @CsvSource({
    "http, a:80, a",
    "http, a:443, a:443",
    "https, a:80, a:80",
    "https, [::1]:443, [::1]",
    "https, [::443], [::443]"
  })
  void onlyTheSchemesOwnPortIsDropped(String scheme, String authority, String signed) {
    assertThat(
            base(Request.builder("GET", authority, "/").scheme(scheme).build(), "(\"@authority\")"))
        .startsWith("\"@authority\": " + signed + "\n");
  }

  @Test
  void aValueCannotPoseAsAnotherLine() {
    Request request = Request.builder("GET", "a", "/\n\"@query\": ").build();
    assertThatThrownBy(() -> base(request, "(\"@path\")"))
        .hasMessageContaining("control character");
  }
}
