package dev.boundpermit.example.payments;

import dev.boundpermit.core.Response;
import dev.boundpermit.issuer.Delivery;
import dev.boundpermit.issuer.PermitClient;
import java.io.IOException;
import java.net.URI;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.springframework.http.MediaType;
import org.springframework.web.client.RestClient;
import org.springframework.web.client.RestClientException;

/** A presenter that sends through Spring's {@code RestClient}. */
final class RestClientAgent {
  private RestClientAgent() {}

  static Delivery pay(PermitClient client, RestClient rest, URI url, byte[] body, String permit)
      throws InterruptedException {
    return client.send(
        "POST",
        url,
        body,
        permit,
        fields -> {
          try {
            return rest.post()
                .uri(url)
                .contentType(MediaType.APPLICATION_JSON)
                .headers(headers -> headers.setAll(fields))
                .body(body)
                .exchange(
                    (request, answer) -> {
                      Map<String, List<String>> received = new HashMap<>();
                      answer.getHeaders().forEach(received::put);
                      return Response.of(
                              answer.getStatusCode().value(), answer.getBody().readAllBytes())
                          .withHeaders(received);
                    });
          } catch (RestClientException e) {
            throw new IOException(e);
          }
        });
  }
}
