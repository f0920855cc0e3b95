package dev.boundpermit.decider.internal.tlog;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonLimits;
import dev.boundpermit.core.internal.json.StrictJson;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Pattern;

/**
 * An anchor: the size and root of the tree, as a C2SP checkpoint in a signed note.
 *
 * @param text the whole note
 * @param signatures its signature lines, without the dash
 */
public record SignedRoot(
    String origin, long size, TreeHash root, String text, List<String> signatures) {
  public static final int MAX_BYTES = 64 * 1024;

  private static final int MOST_SIGNATURES = 100;
  private static final int KEY_ID_BYTES = 4;
  private static final byte[] ED25519 = {1};
  private static final String DASH = "\u2014 ";
  private static final Pattern ORIGIN = Pattern.compile("[!-*,-~]{1,255}");

  public static String checkedOrigin(String origin) {
    if (!ORIGIN.matcher(origin).matches() || origin.contains("://")) {
      throw new FormatException(
          "an origin is like a URL with no scheme, such as issuer.example/ledger: up to 255 ASCII characters, with no space and no plus sign. "
              + quote(origin)
              + " is not one");
    }
    return origin;
  }

  public static SignedRoot sign(String origin, long size, TreeHash root, Signer key) {
    String body = origin + '\n' + size + '\n' + root.base64() + '\n';
    byte[] line = joined(keyId(origin, key.verificationKey()), key.sign(body.getBytes(UTF_8)));
    return parse(body + '\n' + DASH + origin + ' ' + Base64.getEncoder().encodeToString(line));
  }

  /** Reads a note, and checks its form but not its signatures. */
  public static SignedRoot parse(String saved) {
    if (saved.length() > MAX_BYTES) {
      throw new FormatException("an anchor has at most " + MAX_BYTES + " bytes");
    }
    String text = NoteText.saved(saved);
    int gap = text.lastIndexOf("\n\n");
    List<String> lines = text.substring(0, Math.max(gap, 0)).lines().toList();
    if (text.chars().anyMatch(c -> Character.isISOControl(c) && c != '\n')) {
      throw new FormatException("an anchor has no control character but the line feed");
    } else if (lines.size() < 3) {
      throw new FormatException(
          "an anchor has its origin, size and root on three lines, an empty line, and a signature");
    } else if (lines.contains("")) {
      throw new FormatException(
          "an anchor has one empty line, and this has more; give one anchor by itself");
    }
    List<String> signatures =
        text.substring(gap + 2).lines().map(line -> NoteText.after(DASH, line)).toList();
    if (signatures.size() > MOST_SIGNATURES) {
      throw new FormatException("an anchor has at most " + MOST_SIGNATURES + " signatures");
    }
    for (String line : signatures) {
      if (line.indexOf(' ') < 1 || signatureIn(line).length <= KEY_ID_BYTES) {
        throw new FormatException(quote(line) + " is not a key's name and its signature");
      }
    }
    return new SignedRoot(
        lines.get(0),
        NoteText.number(lines.get(1)),
        TreeHash.fromBase64(lines.get(2)),
        text,
        signatures);
  }

  /** Returns a public key in the spelling that other readers of signed notes take. */
  public static String verifierKey(String origin, VerificationKey key) {
    return origin
        + '+'
        + HexFormat.of().formatHex(keyId(origin, key))
        + '+'
        + Base64.getEncoder().encodeToString(joined(ED25519, raw(key)));
  }

  /** Returns whether some line is this key's, and every such line is right. */
  public boolean isSignedBy(VerificationKey key) {
    return !signaturesOf(key).isEmpty() && !isForgedFor(key);
  }

  /** Returns whether a line names this key, and has a signature that is not the key's. */
  public boolean isForgedFor(VerificationKey key) {
    byte[] body = text.substring(0, text.lastIndexOf("\n\n") + 1).getBytes(UTF_8);
    return signaturesOf(key).stream().anyMatch(signature -> !key.verifies(body, signature));
  }

  public boolean isOfSameTreeAs(SignedRoot other) {
    return origin.equals(other.origin) && size == other.size && root.equals(other.root);
  }

  private List<byte[]> signaturesOf(VerificationKey key) {
    byte[] id = keyId(origin, key);
    return signatures.stream()
        .filter(line -> line.startsWith(origin + ' '))
        .map(SignedRoot::signatureIn)
        .filter(bytes -> Arrays.equals(bytes, 0, KEY_ID_BYTES, id, 0, KEY_ID_BYTES))
        .map(bytes -> Arrays.copyOfRange(bytes, KEY_ID_BYTES, bytes.length))
        .toList();
  }

  private static byte[] signatureIn(String line) {
    return NoteText.base64(line.substring(line.indexOf(' ') + 1));
  }

  private static byte[] keyId(String name, VerificationKey key) {
    return Arrays.copyOf(
        Digests.sha256((name + '\n').getBytes(UTF_8), ED25519, raw(key)), KEY_ID_BYTES);
  }

  private static byte[] raw(VerificationKey key) {
    return Base64Url.decode(
        new Fields(StrictJson.object(key.toJwk(), JsonLimits.DEFAULT)).string("x"));
  }

  private static byte[] joined(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
