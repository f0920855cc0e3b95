package dev.boundpermit.server.studio.signin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.server.studio.store.StudioDatabase;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Session;
import dev.boundpermit.server.studio.web.Site;
import dev.boundpermit.server.studio.web.Visit;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/**
 * The sessions, which outlast a restart. Each request finds its principal in the ledger again, so a
 * removal, a new role or a replaced key holds at once.
 */
public final class Sessions {
  private static final Duration LIFETIME = Duration.ofHours(12);
  private static final String COOKIE = "session";

  /**
   * Has the id of a browser's latest session, which cannot be used in its place. On loopback the
   * session's own cookie is not sent to the sign-in.
   */
  private static final String LATEST_COOKIE = "latest";

  private static final int SECRET_BYTES = 32;
  private static final SecureRandom RANDOM = new SecureRandom();

  private record Stored(String principal, long expiresAt, String mac) {}

  private final Decider decider;
  private final StudioDatabase database;
  private final Site site;
  private final Clock clock;
  private final SecretKeySpec secret;

  /**
   * @param key the key with which the Studio signs rows. The sessions' secret comes from it, so
   *     that someone who can only write to the database cannot make up a session, and have rows
   *     signed.
   */
  public Sessions(
      Decider decider, StudioDatabase database, @Nullable Signer key, Site site, Clock clock) {
    this.decider = decider;
    this.database = database;
    this.site = site;
    this.clock = clock;
    byte[] purpose =
        ("boundpermit-studio-sessions/1 " + Digests.ofTuple(database.salt())).getBytes(UTF_8);
    secret =
        new SecretKeySpec(Digests.sha256(key == null ? purpose : key.sign(purpose)), "HmacSHA256");
  }

  static String randomText() {
    byte[] bytes = new byte[SECRET_BYTES];
    RANDOM.nextBytes(bytes);
    return Base64Url.encode(bytes);
  }

  static boolean areEqual(String one, String other) {
    return MessageDigest.isEqual(one.getBytes(UTF_8), other.getBytes(UTF_8));
  }

  String mac(String... parts) {
    try {
      Mac mac = Mac.getInstance(secret.getAlgorithm());
      mac.init(secret);
      return Base64Url.encode(mac.doFinal(Digests.ofTuple(parts).getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every JDK has HMAC with SHA-256", e);
    }
  }

  /** Begins a session in place of the browser's last one, and sends it on to a page. */
  Reply begin(Visit visit, Principal person, String path, String... otherCookies) {
    String token = randomText();
    String id = Digests.ofTuple(token);
    String base = base(token);
    String replaced = visit.cookies().getOrDefault(site.cookieName(LATEST_COOKIE), "");
    long expiry = clock.instant().plus(LIFETIME).toEpochMilli();
    database.write(
        sql ->
            sql.update(
                    "DELETE FROM boundpermit_studio_session WHERE expires_at <= ? OR id = ?",
                    clock.millis(),
                    replaced)
                + sql.update(
                    "INSERT INTO boundpermit_studio_session VALUES (?, ?, ?, ?)",
                    id,
                    person.reference(),
                    expiry,
                    mac(COOKIE, token, person.reference(), Long.toString(expiry))));
    List<String> cookies = new ArrayList<>(List.of(otherCookies));
    cookies.add(site.cookie(COOKIE, token, base, LIFETIME));
    cookies.add(site.cookie(LATEST_COOKIE, id, "", LIFETIME));
    return new Reply.Redirect(base + path, cookies);
  }

  public Optional<Session> find(Map<String, String> cookies) {
    String token = cookies.get(site.cookieName(COOKIE));
    if (token == null) {
      return Optional.empty();
    }
    return database
        .read(
            sql ->
                sql.first(
                    "SELECT principal, expires_at, mac FROM boundpermit_studio_session WHERE id = ? AND expires_at > ?",
                    row -> new Stored(row.getString(1), row.getLong(2), row.getString(3)),
                    Digests.ofTuple(token),
                    clock.millis()))
        .filter(
            stored ->
                areEqual(
                    stored.mac(),
                    mac(COOKIE, token, stored.principal(), Long.toString(stored.expiresAt()))))
        .flatMap(stored -> decider.principals().resume(stored.principal()))
        .filter(person -> Route.PEOPLE.contains(person.role()))
        .map(person -> new Session(person, mac("form", token), base(token)));
  }

  /** Ends a session, and returns the cookie that makes the browser forget it. */
  String end(Map<String, String> cookies) {
    String token = cookies.getOrDefault(site.cookieName(COOKIE), "");
    String id = Digests.ofTuple(token);
    database.write(sql -> sql.update("DELETE FROM boundpermit_studio_session WHERE id = ?", id));
    return site.cookie(COOKIE, "", base(token), Duration.ZERO);
  }

  private String base(String token) {
    return site.base(mac("base", token));
  }
}
