package dev.boundpermit.issuer;

import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.jws.StatusList;
import dev.boundpermit.core.internal.sql.SqliteFile;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * An issuer's durable record of its {@code status-checked} permits, and of which are revoked. Safe
 * between threads and processes. A method that cannot reach the file throws {@link
 * StatusRegistryException}.
 *
 * <p>A revocation is permanent, and covers the permits minted so far: stop minting under a policy
 * version or a mandate before you revoke it. Each returns how many permits it found, expired and
 * already revoked ones included. A permit is forgotten a day after it expires.
 */
public final class StatusRegistry implements AutoCloseable {
  private static final Duration TIMEOUT = Duration.ofSeconds(10);
  private static final Duration KEPT = Duration.ofDays(1);

  /** A permit's entry. */
  record Place(URI list, int index) {}

  private final SqliteFile file;
  private final URI base;

  /** Random, so that a registry that is made anew never answers for an earlier one's permits. */
  private final String name;

  private StatusRegistry(Path path, @Nullable URI wanted) {
    file =
        SqliteFile.open(
            path,
            TIMEOUT,
            StatusRegistryException::new,
            sql -> new StatusTables(sql).prepare(wanted));
    StatusTables.Head head = run(StatusTables::head);
    base = head.base();
    name = head.name();
  }

  /**
   * Opens a registry, or creates it. It needs the dependency {@code org.xerial:sqlite-jdbc}.
   *
   * @param base where the lists are published: recipients' {@code status_uri_prefix}, or a URL
   *     under it. A registry keeps the one with which it was created
   */
  public static StatusRegistry sqlite(Path file, URI base) {
    return new StatusRegistry(
        file, URI.create(FetchUrls.folder(FetchUrls.prefix("the lists' address", base))));
  }

  /** Opens a registry that exists. */
  public static StatusRegistry sqlite(Path file) throws NoSuchFileException {
    if (!Files.exists(file)) {
      throw new NoSuchFileException(file.toString());
    }
    return new StatusRegistry(file, null);
  }

  /** Returns the URL, ending in a slash, that a list's name is added to. */
  public URI baseUri() {
    return base;
  }

  /**
   * Revokes the registry's permits with this {@code jti}. Recipients refuse them as {@code
   * stale-policy}.
   */
  public long revokePermit(String id) {
    return run(tables -> tables.revoke(StatusList.REVOKED, "permit_id = ?", id));
  }

  /** Revokes the permits of this policy version. Recipients refuse them as {@code stale-policy}. */
  public long revokePolicyVersion(String version) {
    return run(tables -> tables.revoke(StatusList.REVOKED, "policy_version = ?", version));
  }

  /**
   * Revokes the permits that cite the mandate with this id. Recipients refuse them as {@code
   * mandate-revoked}.
   */
  public long revokeMandate(String id) {
    return run(tables -> tables.revoke(StatusList.MANDATE_REVOKED, "mandate_id = ?", id));
  }

  /**
   * Revokes the permit whose {@code status} claim has this list and index. Recipients refuse it as
   * {@code stale-policy}.
   */
  public long revokeEntry(String listUri, long index) {
    OptionalLong list =
        numberOf(
            listUri.startsWith(base.toString()) ? listUri.substring(base.toString().length()) : "");
    return list.isEmpty() || index < 0 || index >= StatusTables.LIST_SIZE
        ? 0
        : run(
            tables ->
                tables.revoke(
                    StatusList.REVOKED,
                    "number = ?",
                    list.getAsLong() * StatusTables.LIST_SIZE + index));
  }

  /** Revokes every permit. Recipients refuse them as {@code stale-policy}. */
  public long revokeAll() {
    return run(tables -> tables.revoke(StatusList.REVOKED, "TRUE"));
  }

  /**
   * Reads from the registry as for a list, for a health check.
   *
   * @throws StatusRegistryException if no list could be published now
   */
  public void checkReadable() {
    var unused = list(name + "-0");
  }

  @Override
  public void close() {
    file.close();
  }

  /** Gives a permit an entry that no other has had. It is on disk when this returns. */
  Place enter(
      String id,
      @Nullable Object policyVersion,
      @Nullable Object mandateId,
      long now,
      long expiresAt) {
    // By both clocks, so that one permit dated far ahead does not make the others unrevocable.
    long forgetBefore = Math.min(now, Instant.now().getEpochSecond()) - KEPT.toSeconds();
    long number = run(tables -> tables.add(id, policyVersion, mandateId, expiresAt, forgetBefore));
    return new Place(
        URI.create(base + name + '-' + number / StatusTables.LIST_SIZE),
        (int) (number % StatusTables.LIST_SIZE));
  }

  Optional<StatusList> list(String listName) {
    OptionalLong list = numberOf(listName);
    return list.isEmpty()
        ? Optional.empty()
        : file.read(sql -> new StatusTables(sql).published(list.getAsLong()));
  }

  private OptionalLong numberOf(String listName) {
    String digits = listName.substring(listName.lastIndexOf('-') + 1);
    return listName.equals(name + '-' + digits) && digits.matches("0|[1-9][0-9]{0,11}")
        ? OptionalLong.of(Long.parseLong(digits))
        : OptionalLong.empty();
  }

  private interface TablesOperation<T> {
    T run(StatusTables tables) throws SQLException;
  }

  private <T> T run(TablesOperation<T> work) {
    return file.transaction(sql -> work.run(new StatusTables(sql)));
  }
}
