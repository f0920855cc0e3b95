package dev.boundpermit.benchmarks;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.key.SigningKey;
import java.security.GeneralSecurityException;
import java.security.KeyFactory;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Signature;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;

/** The floor: a request's two Ed25519 checks, with keys and messages ready. */
@State(Scope.Thread)
public class BareChecks {
  private interface Check {
    boolean holds(byte[] message, byte[] signature) throws GeneralSecurityException;
  }

  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Signed(byte[] message, byte[] signature) {
    static Signed permit(Traffic.Sent sent) {
      String token = sent.field("AADP-Permit");
      int dot = token.lastIndexOf('.');
      return new Signed(
          token.substring(0, dot).getBytes(US_ASCII),
          Base64.getUrlDecoder().decode(token.substring(dot + 1)));
    }
  }

  private final Check issuer;
  private final Check agent;
  private final List<Signed> permits;
  private final List<Signed> requests;
  private int next;

  /** Checks with BouncyCastle. */
  public BareChecks() {
    this(new Traffic(), null);
  }

  /** With no provider, it calls BouncyCastle's lightweight API. */
  BareChecks(Traffic traffic, @Nullable Provider provider) {
    try {
      issuer = check(traffic.issuerKey, provider);
      agent = check(traffic.agentKey, provider);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException(e);
    }
    permits = traffic.requests.stream().map(Signed::permit).toList();
    requests =
        traffic.requests.stream()
            .map(sent -> new Signed(sent.signatureBase(), sent.signature()))
            .toList();
  }

  /** Checks the next request's two signatures. */
  @Benchmark
  public void check() throws GeneralSecurityException {
    next = (next + 1) % permits.size();
    if (!issuer.holds(permits.get(next).message(), permits.get(next).signature())
        || !agent.holds(requests.get(next).message(), requests.get(next).signature())) {
      throw new IllegalStateException("a signature does not hold");
    }
  }

  static PublicKey jdkKey(SigningKey key) throws GeneralSecurityException {
    String encoded = "302a300506032b6570032100" + HexFormat.of().formatHex(raw(key));
    return KeyFactory.getInstance("Ed25519")
        .generatePublic(new X509EncodedKeySpec(HexFormat.of().parseHex(encoded)));
  }

  private static Check check(SigningKey key, @Nullable Provider provider)
      throws GeneralSecurityException {
    if (provider == null) {
      Ed25519.PublicPoint point = requireNonNull(Ed25519.validatePublicKeyFullExport(raw(key), 0));
      return (message, signature) ->
          Ed25519.verify(signature, 0, point, message, 0, message.length);
    }
    Signature started = Signature.getInstance("Ed25519", provider);
    started.initVerify(jdkKey(key));
    return (message, signature) -> {
      started.update(message);
      return started.verify(signature);
    };
  }

  private static byte[] raw(SigningKey key) {
    return Base64.getUrlDecoder()
        .decode(
            new Fields(StrictJson.object(key.verificationKey().toJwk(), JsonLimits.DEFAULT))
                .string("x"));
  }
}
