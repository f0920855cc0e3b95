package dev.boundpermit.core.key;

import dev.boundpermit.core.internal.text.ByteOrderMark;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.function.Function;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.jspecify.annotations.Nullable;

/** The bytes that a key's text holds, before they are validated as a point. */
final class KeyMaterial {
  private static final int MAX_FILE_BYTES = 64 * 1024;

  final byte[] publicKey;
  final byte @Nullable [] seed;
  final @Nullable String keyId;

  private KeyMaterial(byte[] publicKey, byte @Nullable [] seed, @Nullable String keyId) {
    this.publicKey = publicKey;
    this.seed = seed;
    this.keyId = keyId;
  }

  static KeyMaterial parse(String text) {
    String key = ByteOrderMark.strip(text);
    if (key.stripLeading().startsWith("{")) {
      return JwkFormat.read(key);
    }
    if (key.contains("-----BEGIN ")) {
      return PemFormat.read(key);
    }
    throw new FormatException("expected a key as a JWK or in PEM");
  }

  static KeyMaterial ofPublic(byte[] publicKey, @Nullable String keyId) {
    return new KeyMaterial(requireSize("public", publicKey), null, keyId);
  }

  static KeyMaterial ofPrivate(
      byte[] seed, byte @Nullable [] statedPublic, @Nullable String keyId) {
    byte[] publicKey = new byte[Ed25519.PUBLIC_KEY_SIZE];
    Ed25519.generatePublicKey(requireSize("private", seed), 0, publicKey, 0);
    // Signing under a public half that is not the seed's gives the private key away.
    if (statedPublic != null && !Arrays.equals(statedPublic, publicKey)) {
      throw new FormatException("the key's public half does not belong to its private half");
    }
    return new KeyMaterial(publicKey, seed, keyId);
  }

  private static byte[] requireSize(String half, byte[] bytes) {
    if (bytes.length != Ed25519.PUBLIC_KEY_SIZE) {
      throw new FormatException("an Ed25519 " + half + " key has 32 bytes, not " + bytes.length);
    }
    return bytes;
  }

  /** Reads a key's file. The exception for a missing file would show a key given as its name. */
  static <T> T load(Path file, Function<String, T> parser) throws IOException {
    if (PrivateKeyText.mayBe(file.toString()) && !Files.exists(file)) {
      throw new FileNotFoundException(
          "there is no such key file. Its name is not shown, since it looks like a private key: give"
              + " the path of the key's file");
    }
    return SavedFiles.parseText(file, MAX_FILE_BYTES, parser);
  }
}
