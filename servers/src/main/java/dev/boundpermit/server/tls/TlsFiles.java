package dev.boundpermit.server.tls;

import static dev.boundpermit.core.internal.text.Text.printable;

import dev.boundpermit.core.internal.http.Digests;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.util.HexFormat;
import java.util.Optional;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.eclipse.jetty.util.ssl.SslContextFactory;
import org.jspecify.annotations.Nullable;

/**
 * A server's certificate and key, which follow their files. Files that cannot be used leave the
 * earlier certificate in force. The files are compared by content, because a renewal may replace a
 * file, rewrite it, or move a link.
 */
public final class TlsFiles implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final int MAX_FILE_BYTES = 1024 * 1024;

  private final Path certificateFile;
  private final Path keyFile;
  private final Clock clock;
  private final SslContextFactory.Server contexts = new SslContextFactory.Server();
  private final ScheduledExecutorService watcher =
      Executors.newSingleThreadScheduledExecutor(DaemonThreads.named("tls"));
  private volatile TlsIdentity identity;
  private volatile @Nullable String failure;
  private String inForce;
  private String lastSeen;

  TlsFiles(Path certificateFile, Path keyFile, Clock clock) throws IOException {
    this.certificateFile = certificateFile;
    this.keyFile = keyFile;
    this.clock = clock;
    Contents contents = read();
    identity = parse(contents);
    inForce = contents.digest();
    lastSeen = inForce;
    contexts.setSslContext(identity.context());
  }

  /** Reads the files now, and again within 3 s of each change. */
  public static TlsFiles watching(Path certificateFile, Path keyFile) throws IOException {
    TlsFiles files = new TlsFiles(certificateFile, keyFile, Clock.systemUTC());
    var unused = files.watcher.scheduleWithFixedDelay(files::poll, 1, 1, TimeUnit.SECONDS);
    return files;
  }

  /** Returns what a connector takes the certificate from for each new connection. */
  public SslContextFactory.Server contexts() {
    return contexts;
  }

  /** Returns when the certificate in force expires. */
  public Instant expiry() {
    return identity.expiry();
  }

  /** Returns why clients now refuse the certificate in force. */
  public Optional<String> invalidity() {
    return identity.invalidAt(clock.instant());
  }

  /** Returns why the files' last change was not put in force. */
  public Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  @Override
  public void close() {
    watcher.shutdownNow();
  }

  /** A renewal writes two files, so a change counts only once two polls in a row have seen it. */
  synchronized void poll() {
    Contents contents;
    try {
      contents = read();
    } catch (IOException | RuntimeException e) {
      if (isSettled(e.toString())) {
        fail("a file cannot be read: " + e);
      }
      return;
    }
    String digest = contents.digest();
    if (!isSettled(digest)) {
      return;
    }
    try {
      if (!digest.equals(inForce)) {
        replace(parse(contents));
        inForce = digest;
      }
      failure = null;
    } catch (Exception e) {
      fail(e instanceof FormatException ? String.valueOf(e.getMessage()) : e.toString());
    }
  }

  private boolean isSettled(String seen) {
    boolean same = seen.equals(lastSeen);
    lastSeen = seen;
    return same;
  }

  private void replace(TlsIdentity next) throws Exception {
    Optional<String> invalid = next.invalidAt(clock.instant());
    if (invalid.isPresent()) {
      throw new FormatException(invalid.get()).at(printable(certificateFile.toString()));
    }
    contexts.reload(factory -> factory.setSslContext(next.context()));
    identity = next;
    LOG.log(Level.INFO, "the TLS certificate was reloaded, and expires at " + next.expiry());
  }

  private void fail(String cause) {
    String message = printable(cause);
    if (!message.equals(failure)) {
      LOG.log(Level.WARNING, "the earlier TLS certificate stays in force: " + message);
    }
    failure = message;
  }

  private Contents read() throws IOException {
    return new Contents(
        SavedFiles.parseBytes(certificateFile, MAX_FILE_BYTES, bytes -> bytes),
        SavedFiles.parseBytes(keyFile, MAX_FILE_BYTES, bytes -> bytes));
  }

  private TlsIdentity parse(Contents contents) {
    var certificates = part(certificateFile, contents.certificates(), PemFile::certificates);
    var key = part(keyFile, contents.key(), PemFile::privateKey);
    try {
      return TlsIdentity.of(certificates, key);
    } catch (FormatException e) {
      throw e.at(printable(certificateFile + " and " + keyFile));
    }
  }

  private static <T> T part(Path file, byte[] saved, Function<PemFile, T> part) {
    try {
      return part.apply(PemFile.parse(saved));
    } catch (FormatException e) {
      throw e.at(printable(file.toString()));
    }
  }

  @SuppressWarnings("ArrayRecordComponent") // It is compared by its digest.
  private record Contents(byte[] certificates, byte[] key) {
    String digest() {
      return HexFormat.of().formatHex(Digests.sha256(certificates))
          + HexFormat.of().formatHex(Digests.sha256(key));
    }
  }
}
