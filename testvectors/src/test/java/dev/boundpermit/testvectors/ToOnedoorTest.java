package dev.boundpermit.testvectors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.RequestSigner;
import dev.boundpermit.signedrequests.Baseline;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Our issuer mints and our signer signs; onedoor's recipient checks, over HTTP. */
@Tag("slow")
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ToOnedoorTest {
  private final SigningKey issuerKey = SigningKey.generate();
  private final SigningKey agentKey = SigningKey.generate();
  private final RequestSigner signer = RequestSigner.of(agentKey).withEmptyQuery();

  @AutoClose private OnedoorScript recipient;
  private String url;

  @BeforeEach
  void start() throws IOException {
    recipient =
        new OnedoorScript(
            "recipient.py",
            issuerKey.verificationKey().toJwk(),
            agentKey.verificationKey().toJwk());
    url = "http://127.0.0.1:" + recipient.read().get("port") + "/v1/transfers";
  }

  @Test
  void aPermitIsRefusedForAnotherAmountThenVerifiedThenRepeated() throws Exception {
    String permit = mint(Baseline.BODY);

    assertThat(send(signer, permit, "", Baseline.BODY.replace("40.00", "900.00")))
        .isEqualTo("refused 9 action-mismatch");
    assertThat(send(signer, permit, "", Baseline.BODY)).isEqualTo("verified");
    assertThat(send(signer, permit, "", Baseline.BODY)).isEqualTo("repeat");
  }

  @Test
  void longIntegersQueriesAndOtherScriptsHaveTheSameDigest() throws Exception {
    String members =
        "\"payee\":\"Zoë 😀\\n\",\"order\":[9007199254740993,null,{\"€\":true,\"z\":1}]";
    String permit = mint("{" + members + ",\"memo\":\"a b/é\"}");

    assertThat(send(RequestSigner.of(agentKey), permit, "?memo=a+b%2F%C3%A9", "{" + members + "}"))
        .isEqualTo("verified");
  }

  @ParameterizedTest
  @ValueSource(strings = {"{\"😀\":1}", "{\"amount_eur\":40.5}"})
  void itHasNoDigestForAFractionOrANamePastTheBasicPlane(String body) throws Exception {
    assertThat(send(signer, mint(body), "", body)).isEqualTo("refused 9 action-mismatch");
  }

  @Test
  void withNoQueryItsGuideNeedsTheEmptyForm() throws Exception {
    assertThat(send(RequestSigner.of(agentKey), mint(Baseline.BODY), "", Baseline.BODY))
        .isEqualTo("refused 8 request-signature-invalid");
  }

  private String mint(String action) {
    Grant grant =
        Grant.builder()
            .subject("agent-7")
            .audience(Baseline.AUDIENCE)
            .presenter(agentKey.verificationKey())
            .action(Baseline.TRANSFER, Action.parse(action))
            .build();
    return PermitIssuer.builder()
        .issuer(Baseline.ISSUER)
        .key(issuerKey)
        .build()
        .mint(grant)
        .token();
  }

  private String send(RequestSigner by, String permit, String query, String body) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(URI.create(url + query))
            .POST(HttpRequest.BodyPublishers.ofString(body))
            .build();
    String verdict =
        HttpClient.newHttpClient()
            .send(by.sign(request, permit), HttpResponse.BodyHandlers.ofString())
            .body();
    System.out.println("A permit from us, checked by onedoor: " + verdict);
    return verdict;
  }
}
