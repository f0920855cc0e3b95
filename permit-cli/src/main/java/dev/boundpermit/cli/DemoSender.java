package dev.boundpermit.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Binding;
import dev.boundpermit.core.internal.http.OutgoingRequest;
import dev.boundpermit.core.internal.http.SignatureBase;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.jws.CompactJws;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.key.SigningKey;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;

/** Sends the demo's dishonest requests, which the agent's routine never would. */
final class DemoSender {
  final HttpClient client =
      HttpClient.newBuilder()
          .version(HttpClient.Version.HTTP_1_1)
          .proxy(HttpClient.Builder.NO_PROXY)
          .build();

  /**
   * Signs one body and sends another. RequestSigner would not sign for a thief, so it is not used.
   */
  HttpResponse<String> send(URI url, SigningKey signer, String permit, String signed, String sent)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            .timeout(Duration.ofSeconds(30))
            .header("Content-Type", "application/json")
            .POST(HttpRequest.BodyPublishers.ofString(sent));
    String id = PermitFormat.id(CompactJws.parse(permit, JsonLimits.DEFAULT).claims());
    Binding.sign(
            OutgoingRequest.request("POST", url).body(signed.getBytes(UTF_8)),
            permit,
            id,
            signer,
            Instant.now(),
            SignatureBase.AbsentQuery.QUESTION_MARK)
        .forEach(request::header);
    return client.send(request.build(), HttpResponse.BodyHandlers.ofString());
  }
}
