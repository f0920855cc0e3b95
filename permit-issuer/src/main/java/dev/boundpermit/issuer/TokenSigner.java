package dev.boundpermit.issuer;

import static java.nio.charset.StandardCharsets.US_ASCII;

import com.nimbusds.jose.JOSEException;
import com.nimbusds.jose.JOSEObjectType;
import com.nimbusds.jose.JWSAlgorithm;
import com.nimbusds.jose.JWSHeader;
import com.nimbusds.jose.JWSSigner;
import dev.boundpermit.core.internal.json.CanonicalJson;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningException;
import dev.boundpermit.core.key.VerificationKey;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A token's header, and the key that signs under it. */
record TokenSigner(String encodedHeader, UnaryOperator<byte[]> sign) {
  static TokenSigner of(Signer key, String type) {
    return new TokenSigner(
        header(JWSAlgorithm.EdDSA, key.verificationKey(), type).toBase64URL().toString(),
        key::sign);
  }

  static TokenSigner nimbus(JWSSigner signer, VerificationKey key, String type) {
    JWSAlgorithm algorithm =
        PermitFormat.ALGORITHMS.stream()
            .map(JWSAlgorithm::new)
            .filter(signer.supportedJWSAlgorithms()::contains)
            .findFirst()
            .orElseThrow(
                () ->
                    new IllegalArgumentException("the signer supports neither EdDSA nor Ed25519"));
    JWSHeader header = header(algorithm, key, type);
    return new TokenSigner(
        header.toBase64URL().toString(), input -> signChecked(signer, header, input, key));
  }

  /** Returns the token's first two parts. */
  String input(Map<String, ?> claims) {
    return encodedHeader + '.' + Base64Url.encode(CanonicalJson.utf8(claims));
  }

  String token(String input) {
    return input + '.' + Base64Url.encode(sign.apply(input.getBytes(US_ASCII)));
  }

  /** A wrong key in a KMS would otherwise show only as refusals, at someone else's server. */
  private static byte[] signChecked(
      JWSSigner signer, JWSHeader header, byte[] input, VerificationKey key) {
    byte[] signature;
    try {
      signature = signer.sign(header, input.clone()).decode();
    } catch (JOSEException e) {
      throw new SigningException("the signer failed: " + e.getMessage(), e);
    }
    if (!key.verifies(input, signature)) {
      throw new SigningException("the signer's signature does not verify under " + key, null);
    }
    return signature;
  }

  private static JWSHeader header(JWSAlgorithm algorithm, VerificationKey key, String type) {
    return new JWSHeader.Builder(algorithm)
        .type(new JOSEObjectType(type))
        .keyID(key.keyId().orElse(key.thumbprint()))
        .build();
  }
}
