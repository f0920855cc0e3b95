package dev.boundpermit.core.internal.text;

import java.util.regex.Pattern;

/** Recognizes a private key that was given in place of its file's path, so that none is printed. */
public final class PrivateKeyText {
  /** What to say in place of a message that would show the key. */
  public static final String REFUSAL =
      "a private key was given where it does not belong, and is not shown here; save it in a file,"
          + " and give the file's path";

  /**
   * A JWK's secret member, however a shell or a message has quoted or cut it; PEM's label; and the
   * start of the base64 of PKCS#8, of OpenSSH's format, of PEM and of a JWK.
   */
  private static final Pattern KEY =
      Pattern.compile(
          "(?<![\\w/.-])d[\\\\\"'\\s]{0,8}[:=][\\\\\"',\\s]{0,12}(?:[\\w-]{43}|[\\w-]{1,42}\\.\\.\\.)"
              + "|PRIVATE KEY-|-----(?:BEGIN|END)(?! PUBLIC| CERT)"
              + "|M[CF][\\w+/]CAQ[AE]wBQYDK2Vw|b3BlbnNzaC1rZXk|LS0tLS1CRUdJTiBQUklWQVRF"
              + "|eyJ(?:rdHkiO|jcnYiO|kIjo)[\\w+/=-]{40}");

  /** A key's 32 bytes or more, in base64 or in hex. */
  private static final Pattern BARE_SECRET =
      Pattern.compile("(?:file:|classpath:)?[\\w+/=-]{43,}+");

  private PrivateKeyText() {}

  /** Tells whether a private key in one of its usual forms is anywhere in the text. */
  public static boolean isIn(String text) {
    return KEY.matcher(text).find();
  }

  /** Tells whether the name of a key's file, which could not be opened, may be the key itself. */
  public static boolean mayBe(String name) {
    return isIn(name) || BARE_SECRET.matcher(name.strip()).matches();
  }
}
