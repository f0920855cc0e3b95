package dev.boundpermit.core;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.math.BigInteger;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The build runs this with Corretto's provider and without, and the answers are the same. */
class EdgeSignaturesTest {
  private static final BigInteger ORDER =
      BigInteger.TWO.pow(252).add(new BigInteger("27742317777372353535851937790883648493"));
  private static final byte[] MESSAGE = "pay".getBytes(UTF_8);

  private final SigningKey signer = SigningKey.generate();
  private final VerificationKey key = signer.verificationKey();

  @Test
  void theProviderIsTheOneThatThisRunIsFor() {
    boolean off = "false".equals(System.getProperty("boundpermit.corretto"));
    assumeTrue(off || System.getProperty("os.name").equals("Linux"));
    assertThat(VerificationKey.provider())
        .startsWith(
            off
                ? "BouncyCastle (Corretto's provider is turned off"
                : "Amazon Corretto Crypto Provider 2");
    assertThat(java.security.Security.getProvider("AmazonCorrettoCryptoProvider")).isNull();
  }

  /** Only the key's owner can make these. RFC 8032 takes any R that is spelled canonically. */
  @ParameterizedTest
  @CsvSource({
    "the identity, 0100000000000000000000000000000000000000000000000000000000000000, true",
    "order 2, ecffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f, true",
    "order 4, 0000000000000000000000000000000000000000000000000000000000000080, true",
    "order 8, c7176a703d4dd84fba3c0b760d10670f2a2053fa2c39ccc64ec7fd7792ac037a, true",
    "the identity with y past the prime, eeffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f, false",
    "the identity with a negative zero, 0100000000000000000000000000000000000000000000000000000000000080, false",
    "order 4 with y past the prime, edffffffffffffffffffffffffffffffffffffffffffffffffffffffffffff7f, false",
    "no point, 0200000000000000000000000000000000000000000000000000000000000000, false"
  })
  void anROfSmallOrder(String what, String r, boolean holds) throws NoSuchAlgorithmException {
    Map<String, Object> jwk = Action.parse(signer.toPrivateJwk()).members();
    MessageDigest sha512 = MessageDigest.getInstance("SHA-512");
    BigInteger secret =
        number(Arrays.copyOf(sha512.digest(Base64Url.decode((String) jwk.get("d"))), 32))
            .andNot(BigInteger.valueOf(7))
            .clearBit(255)
            .setBit(254);
    byte[] point = HexFormat.of().parseHex(r);
    sha512.update(point);
    sha512.update(Base64Url.decode((String) jwk.get("x")));
    BigInteger s = number(sha512.digest(MESSAGE)).multiply(secret).mod(ORDER);
    assertThat(key.verifies(MESSAGE, signature(point, s))).as(what).isEqualTo(holds);
  }

  @Test
  void aScalarThatIsNotReducedIsRefused() {
    byte[] good = signer.sign(MESSAGE);
    BigInteger s = number(Arrays.copyOfRange(good, 32, 64));
    assertThat(key.verifies(MESSAGE, signature(good, s))).isTrue();
    for (int times = 1; times < 15; times++) {
      assertThat(
              key.verifies(
                  MESSAGE, signature(good, s.add(ORDER.multiply(BigInteger.valueOf(times))))))
          .isFalse();
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 32, 63, 65, 128})
  void anotherLengthIsRefusedAndLeavesNothingBehind(int length) {
    assertThat(key.verifies(MESSAGE, Arrays.copyOf(signer.sign(MESSAGE), length))).isFalse();
    assertThat(key.verifies(MESSAGE, signer.sign(MESSAGE))).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 1 << 20, 3 << 20})
  void aMessageOfAnySizeIsChecked(int size) {
    byte[] signature = signer.sign(new byte[size]);
    assertThat(key.verifies(new byte[size], signature)).isTrue();
    assertThat(key.verifies(new byte[size + 1], signature)).isFalse();
  }

  /** A check that is kept for the next caller must not keep the last one's message. */
  /** A key's first signatures are always BouncyCastle's. Corretto takes no message past 1 MiB. */
  @Test
  void aKeyThatSignsOftenStillMakesTheSameBytes() {
    SigningKey busy = SigningKey.generate();
    for (int i = 0; i < 100; i++) {
      byte[] message = new byte[i == 90 ? 2 << 20 : i % 10 * 100];
      new Random(i).nextBytes(message);

      assertThat(busy.sign(message)).isEqualTo(busy.withKeyId("unused so far").sign(message));
    }
  }

  @Test
  void noMessageIsCarriedOverToTheNextCheck() {
    byte[] ofBoth = signer.sign(new byte[2]);
    byte[] ofOne = signer.sign(new byte[1]);
    assertThat(
            IntStream.range(0, 400)
                .parallel()
                .mapToObj(i -> key.verifies(new byte[1], i % 2 == 0 ? ofOne : ofBoth))
                .toList())
        .isEqualTo(IntStream.range(0, 400).mapToObj(i -> i % 2 == 0).toList());
  }

  private static BigInteger number(byte[] littleEndian) {
    return new BigInteger(1, org.bouncycastle.util.Arrays.reverse(littleEndian));
  }

  private static byte[] signature(byte[] r, BigInteger s) {
    byte[] signature = Arrays.copyOf(r, 64);
    for (int i = 0; i < 32; i++) {
      signature[32 + i] = s.shiftRight(8 * i).byteValue();
    }
    return signature;
  }
}
