package dev.boundpermit.decider.proof;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.internal.ledger.JsonText;
import dev.boundpermit.decider.internal.ledger.SignerNames;
import dev.boundpermit.decider.internal.tlog.StreamingRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** What onedoor and Go's sumdb have written. */
class RecordedProofsTest {
  private static List<Fields> recorded(String name) throws IOException {
    Path file = Path.of("../../shared/interop/onedoor/anchors", name);
    assumeTrue(Files.exists(file), "the recordings are not beside the checkout");
    return Files.readAllLines(file).stream()
        .map(line -> new Fields(JsonText.object(line)))
        .toList();
  }

  @Test
  void onedoorsReceiptsGetItsVerdicts() throws IOException {
    assertThat(recorded("proofs.jsonl"))
        .hasSize(19)
        .allSatisfy(
            line -> {
              String receipt = JsonWriter.compact(line.object("receipt").members());
              ProofVerifier bare = ProofVerifier.of(List.of());
              ProofReport report =
                  bare.againstOnedoorRoot(line.string("published_root")).verify(receipt);
              assertThat(report.state().code())
                  .as(line.string("case"))
                  .isEqualTo(line.string("verdict").replace("unverifiable", "failed"));
              assertThat(report.rowHash().isPresent())
                  .isEqualTo(report.state() == Assurance.VERIFIED);
              assertThat(bare.verify(receipt).state()).isNotEqualTo(Assurance.VERIFIED);
              assertThat(
                      bare.verify(receipt.replace("\"row_hash\":\"", "\"row_hash\":\"x")).state())
                  .isIn(Assurance.FAILED, Assurance.ABSENT);
            });
  }

  @Test
  void gosAnchorsAndProofsAreVerified() throws IOException {
    byte[] raw = HexFormat.of().parseHex(recorded("keys.jsonl").get(0).string("public_key"));
    VerificationKey key = SignerNames.key(Base64Url.encode(raw));
    ProofVerifier verifier = ProofVerifier.of(List.of(key));
    List<String> hashes =
        recorded("export.jsonl").stream()
            .flatMap(row -> row.optionalString("row_hash").stream())
            .toList();
    Map<Long, Anchor> anchors = new HashMap<>();
    List<ProofReport> reports = new ArrayList<>();
    for (Fields line : recorded("tlog.jsonl")) {
      if (line.has("verifier_key")) {
        assertThat(Anchor.verifierKey("issuer.example/ledger", key))
            .isEqualTo(line.string("verifier_key"));
      } else if (line.has("checkpoint")) {
        Anchor anchor = Anchor.parse(line.string("checkpoint"));
        StreamingRoot tree = new StreamingRoot();
        hashes.stream().limit(line.count("size")).map(TreeHash::leaf).forEach(tree::add);
        assertThat(anchor.root()).isEqualTo(tree.root().base64());
        assertThat(anchor.isSignedBy(key)).isTrue();
        anchors.put(anchor.size(), anchor);
      } else if (line.has("consistency")) {
        String proof =
            "old "
                + line.count("old_size")
                + line.strings("consistency").stream()
                    .map(hash -> '\n' + hash)
                    .collect(Collectors.joining())
                + "\n\n"
                + anchors.get(line.count("new_size")).text();
        reports.add(verifier.against(anchors.get(line.count("old_size"))).verify(proof));
      } else {
        String proof = line.string("tlog_proof");
        reports.add(verifier.forRow(hashes.get((int) line.count("seq") - 1)).verify(proof));
        assertThat(verifier.forRow(hashes.get(0)).verify(proof).state())
            .isEqualTo(Assurance.FAILED);
        assertThat(verifier.verify(proof).state()).isEqualTo(Assurance.ABSENT);
      }
    }
    assertThat(reports).hasSize(5).allMatch(report -> report.state() == Assurance.VERIFIED);
  }
}
