package dev.boundpermit.decider.proof;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.chain.ChainLink;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.decider.internal.ledger.LedgerRow;
import dev.boundpermit.decider.internal.ledger.SignerNames;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A row whose hash and signature are right.
 *
 * @param signer the key that the row names, or null if it is unsigned
 */
record SignedRow(LedgerRow row, String hash, @Nullable VerificationKey signer) {
  /** Returns nothing, and records the failure, if they are not. */
  static Optional<SignedRow> check(String line, Findings found) {
    ChainLink link = ChainLink.read(line.getBytes(UTF_8), SignedRow::signerOf);
    if (link.fault() != null) {
      found.fail(
          "row",
          (link.seq() == 0 ? "A row" : "Row " + link.seq())
              + " is not valid: "
              + link.fault()
              + '.');
      return Optional.empty();
    }
    LedgerRow row = new LedgerRow(link.seq(), line);
    return Optional.of(new SignedRow(row, link.hash(), signerOf(row.fields()).orElse(null)));
  }

  private static Optional<VerificationKey> signerOf(Fields row) {
    var unusedFormat = row.oneOf("format", LedgerRow.FORMATS);
    return row.optionalString("signer").map(SignerNames::key);
  }

  boolean isSignedByOneOf(List<VerificationKey> keys) {
    return signer != null
        && keys.stream().map(VerificationKey::thumbprint).anyMatch(signer.thumbprint()::equals);
  }

  String whoSigned(List<VerificationKey> keys) {
    if (signer == null) {
      return "It is not signed, so nothing shows who wrote it.";
    }
    return isSignedByOneOf(keys)
        ? "It is signed by a trusted key."
        : "It is signed by the key "
            + signer.thumbprint()
            + ", which was not given as a trusted one.";
  }
}
