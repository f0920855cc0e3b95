package dev.boundpermit.decider.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.anchor.EvidenceFile;
import dev.boundpermit.decider.internal.tlog.ConsistencyProof;
import dev.boundpermit.decider.internal.tlog.InclusionProof;
import dev.boundpermit.decider.internal.tlog.SignedRoot;
import dev.boundpermit.decider.internal.tlog.TreeHash;
import java.time.DateTimeException;
import java.util.List;
import java.util.Map;

/**
 * Checks a proof, and says what each part of it rests on. A proof is verified only against a key or
 * an anchor that you bring, since a forger could have made everything in the file. Immutable.
 */
public final class ProofVerifier {
  /** The size of the largest proof that is read. */
  public static final int MAX_BYTES = 64 * 1024 * 1024;

  private final Brought brought;

  private ProofVerifier(Brought brought) {
    this.brought = brought;
  }

  /** Returns a verifier that trusts these public keys of the decider, which may be none. */
  public static ProofVerifier of(List<VerificationKey> keys) {
    return new ProofVerifier(new Brought(List.copyOf(keys), null, List.of(), null, null));
  }

  /**
   * Returns this verifier with an anchor that you have kept. A row's proof and evidence must be
   * under that anchor, and a consistency proof must start from it.
   */
  public ProofVerifier against(Anchor anchor) {
    return new ProofVerifier(
        new Brought(
            brought.keys(), anchor.note, brought.recipients(), brought.rowHash(), brought.root()));
  }

  /** Returns this verifier with the recipient's public keys, one of which must have confirmed. */
  public ProofVerifier confirmedBy(List<VerificationKey> keys) {
    return new ProofVerifier(
        new Brought(
            brought.keys(),
            brought.anchor(),
            List.copyOf(keys),
            brought.rowHash(),
            brought.root()));
  }

  /**
   * Returns this verifier with the hash, in hex, of the row that a row's proof must be about. A
   * proof that does not carry its row needs it.
   */
  public ProofVerifier forRow(String hash) {
    var unusedForm = TreeHash.fromHex(hash);
    return new ProofVerifier(
        new Brought(
            brought.keys(),
            brought.anchor(),
            brought.recipients(),
            Text.lowerAscii(hash),
            brought.root()));
  }

  /** Returns this verifier with the published root, in hex, of one of onedoor's anchors. */
  public ProofVerifier againstOnedoorRoot(String root) {
    return new ProofVerifier(
        new Brought(
            brought.keys(), brought.anchor(), brought.recipients(), brought.rowHash(), root));
  }

  /**
   * Checks an anchor, a row's proof, a consistency proof, evidence or one of onedoor's receipts, as
   * it was saved. Whatever cannot be read has failed.
   */
  public ProofReport verify(byte[] saved) {
    Findings found = new Findings();
    ProofReport.Kind kind = ProofReport.Kind.UNREADABLE;
    try {
      if (saved.length > MAX_BYTES) {
        throw new FormatException("it is larger than " + MAX_BYTES + " bytes");
      }
      String text = SavedFiles.text(saved).strip();
      Fields json =
          new Fields(text.startsWith("{") ? StrictJson.object(text, JsonLimits.DEFAULT) : Map.of());
      kind = kindOf(text, json);
      brought.requireAllUsedBy(kind);
      switch (kind) {
        case ROW -> new TreeChecks(brought, found).row(InclusionProof.parse(text));
        case CONSISTENCY -> new TreeChecks(brought, found).growth(ConsistencyProof.parse(text));
        case EVIDENCE -> new EvidenceChecks(brought, found, EvidenceFile.parse(json)).run();
        case ONEDOOR_RECEIPT -> OnedoorReceipts.check(json, brought.root(), found);
        case ANCHOR -> {
          var unused = new TreeChecks(brought, found).anchor(SignedRoot.parse(text), List.of());
        }
        case UNREADABLE ->
            throw new FormatException(
                "it is no anchor, proof or evidence file, and not one of onedoor's receipts");
      }
    } catch (IllegalArgumentException | DateTimeException | ArithmeticException e) {
      found.fail("format", "It cannot be checked: " + e.getMessage() + '.');
    }
    return new ProofReport(kind, found);
  }

  /** Does what {@link #verify(byte[])} does, for text. */
  public ProofReport verify(String proof) {
    return verify(proof.getBytes(UTF_8));
  }

  private static ProofReport.Kind kindOf(String text, Fields json) {
    if (text.startsWith(InclusionProof.FIRST_LINE)) {
      return ProofReport.Kind.ROW;
    } else if (text.startsWith(ConsistencyProof.START)) {
      return ProofReport.Kind.CONSISTENCY;
    } else if (text.contains("\n\u2014 ")) {
      return ProofReport.Kind.ANCHOR;
    } else if (json.has("format")) {
      return ProofReport.Kind.EVIDENCE;
    }
    return json.members().containsKey("row_hash")
        ? ProofReport.Kind.ONEDOOR_RECEIPT
        : ProofReport.Kind.UNREADABLE;
  }
}
