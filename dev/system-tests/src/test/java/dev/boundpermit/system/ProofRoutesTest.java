package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.proof.Anchor;
import dev.boundpermit.decider.proof.ProofReport;
import dev.boundpermit.decider.proof.ProofVerifier;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.Polling;
import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Two running nodes on PostgreSQL, of which only one was given the origin. */
@NeedsServers
@Tag("once")
class ProofRoutesTest {
  private static final String PAY = "{\"action_type\":\"pay\",\"params\":{}}";

  @TempDir Path folder;
  private final SigningKey key = SigningKey.generate();
  private final ProofVerifier verifier = ProofVerifier.of(List.of(key.verificationKey()));

  private static Reply call(DecisionService node, String bearer, String route, String body) {
    try {
      return RawHttpConnection.exchange(node.port(), DecisionService.call(bearer, route, body));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Reply get(DecisionService node, String bearer, String path) {
    return call(node, bearer, "GET /v1/" + path, "");
  }

  private DecisionService node(PostgresServer server, Object... options) throws IOException {
    DecisionService node =
        DecisionService.ours(
            folder,
            List.of("-XX:TieredStopAtLevel=1"),
            "--db",
            server.url(),
            "--key",
            "issuer.jwk",
            List.of(options));
    var unused = node.ready();
    return node;
  }

  @Test
  void theyAnchorByThemselvesAndProveToWhoeverMaySee() throws Exception {
    Files.writeString(folder.resolve("issuer.jwk"), key.toPrivateJwk());
    Files.writeString(
        folder.resolve("policies.yaml"),
        "policies: [{action_type: pay, tier: 1, dry_run: false, no_undo: final}, {action_type: secret, tier: 3, callers: [treasury]}]");
    try (PostgresServer server = PostgresServer.started();
        DecisionService first = node(server, "--origin", "issuer.example/ledger");
        DecisionService second = node(server)) {
      Polling.until("the first anchor", () -> get(second, "", "anchor").status() == 200);
      Anchor old = Anchor.parse(get(second, "", "anchor").body());
      List<Anchor> seen = new CopyOnWriteArrayList<>();
      Stream.of(first, second)
          .map(
              node ->
                  CompletableFuture.runAsync(
                      () -> seen.addAll(payAndProve(node)), work -> new Thread(work).start()))
          .toList()
          .forEach(CompletableFuture::join);
      call(second, DecisionService.OTHER_AGENT, "POST /v1/decide", PAY);
      Polling.until(
          "the last row is anchored", () -> get(first, "", "anchor").body().contains("\n42\n"));

      seen.add(old);
      for (Anchor anchor : seen) {
        String proof =
            get(first, DecisionService.ADMIN, "anchor/consistency?since=" + anchor.size()).body();
        assertThat(verifier.against(anchor).verify(proof).state()).isEqualTo(Assurance.VERIFIED);
      }
      for (String part : List.of("proof", "evidence", "page")) {
        assertThat(get(first, DecisionService.AGENT, "rows/2/" + part).body())
            .doesNotContain("secret");
        assertThat(get(first, DecisionService.AGENT, "rows/2/" + part).status()).isEqualTo(200);
        assertThat(get(first, DecisionService.ADMIN, "rows/42/" + part).status()).isEqualTo(200);
        assertThat(get(first, "", "rows/2/" + part).status()).isEqualTo(401);
        for (int others : List.of(1, 42, 43)) {
          assertThat(get(first, DecisionService.AGENT, "rows/" + others + "/" + part).status())
              .isEqualTo(404);
        }
      }
      assertThat(get(first, DecisionService.AGENT, "rows/2/evidence?policies=all").status())
          .isEqualTo(403);
      assertThat(get(first, DecisionService.ADMIN, "rows/2/evidence?policies=all").body())
          .contains("secret");

      call(first, DecisionService.AGENT, "POST /v1/decide", PAY.replace("pay", "secret"));
      for (String part : List.of("evidence", "page")) {
        assertThat(get(first, DecisionService.AGENT, "rows/43/" + part).body())
            .contains("secret")
            .doesNotContain("treasury");
        assertThat(get(first, DecisionService.ADMIN, "rows/43/" + part).body())
            .contains("treasury");
      }
    }
  }

  private List<Anchor> payAndProve(DecisionService node) {
    List<Anchor> anchors = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      Object row =
          DecisionService.json(call(node, DecisionService.AGENT, "POST /v1/decide", PAY))
              .get("intent_audit_id");
      ProofReport report =
          verifier.verify(get(node, DecisionService.AGENT, "rows/" + row + "/evidence").body());
      assertThat(report.state()).as("%s", report).isEqualTo(Assurance.VERIFIED);
      anchors.add(report.anchor().orElseThrow());
    }
    return anchors;
  }
}
