package dev.boundpermit.verifier.route;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.boundpermit.core.Request;
import dev.boundpermit.verifier.trust.Trust;
import java.net.URI;
import java.net.http.HttpRequest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RoutesTest {
  private static final Routes ROUTES =
      Routes.of(
          Trust.parseYaml(
              """
              audience: api
              action_types:
                put: {route: "PUT /orders/{id}", body_repeats: [id], headers: [X-Tenant-Id], query_lists: [tag], decimals: strings}
                upload: {route: "POST /files/{id}", body: bytes}
              issuers: []
              """));

  @Test
  void aRequestOfTheJdksClientGivesItsAction() throws Exception {
    DerivedAction derived =
        ROUTES.derive(
            HttpRequest.newBuilder(URI.create("https://api.example/orders/7?tag=caf\u00e9"))
                .header("X-Tenant-Id", "acme")
                .PUT(HttpRequest.BodyPublishers.ofString("{\"id\":7,\"price\":4.50}"))
                .build());

    assertThat(derived.type()).isEqualTo("put");
    assertThat(derived.action().toJson())
        .isEqualTo(
            "{\"id\":7,\"price\":\"4.50\",\"tag\":[\"caf\u00e9\"],\"x-tenant-id\":\"acme\"}");
  }

  @Test
  void aRequestThatWouldBeRefusedHasNoAction() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ROUTES.derive(Request.builder("GET", "api", "/orders/7").build()))
        .withMessage(
            "no action type has a route for \"GET /orders/7\"; the method, letter case and last slash must be those of PUT /orders/{id}");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ROUTES.derive(Request.builder("PUT", "api", "/orders/7").build()))
        .withMessageContaining("the body must repeat the path's \"id\"");
  }

  /** Each is spelled as a common client spells it: a browser, curl, .NET, Python and JavaMail. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          boundary=----WebKitFormBoundary7MA4  | ----WebKitFormBoundary7MA4 | form-data; name="file"; filename="my name=caf%22é.txt"
          boundary=------------d74496d66958873e | ------------d74496d66958873e | form-data; name="files[]"; filename="C:\\a\\b.txt"
          boundary="0c3e-4f"                   | 0c3e-4f                    | form-data; name=file; filename=a.txt; filename*=utf-8''a.txt
          charset=utf-8; boundary="====1=="    | ====1==                    | form-data;name="file"
          charset=ISO-8859-1; boundary=a_charset | a_charset                 | form-data; name=file; filename="content_disposition.py"
          boundary=boundary; charset=UTF-8     | boundary                   | form-data; name=file
          """)
  void uploadsOfCommonClientsPass(String parameters, String boundary, String disposition) {
    String body =
        "--%s\r\nContent-Disposition: %s\r\nContent-Type: text/plain; name=a.txt\r\n\r\nx\r\n--%1$s--\r\n"
            .formatted(boundary, disposition);

    assertThat(ROUTES.derive(upload("multipart/form-data; " + parameters, body)).action().toJson())
        .contains("\"size\":" + body.getBytes(UTF_8).length);
  }

  @Test
  void anUploadWithTooManyPartsIsRefused() {
    String part = "--b\r\nContent-Disposition: form-data; name=a\r\n\r\n\r\n";
    String type = "multipart/form-data; boundary=b";

    assertThat(ROUTES.derive(upload(type, part.repeat(1000) + "--b--")).type()).isEqualTo("upload");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> ROUTES.derive(upload(type, part.repeat(1001) + "--b--")))
        .withMessageContaining("more than 1000 parts");
  }

  private static Request upload(String type, String body) {
    return Request.builder("POST", "api", "/files/7")
        .header("Content-Type", type)
        .body(body.getBytes(UTF_8))
        .build();
  }
}
