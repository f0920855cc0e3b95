package dev.boundpermit.verifier;

import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads a trust file every second. It compares the file's text, because modification times and file
 * events miss a swapped symbolic link. It applies a change only when two readings agree, because a
 * half-written YAML file can be valid and grant more than the whole one.
 */
final class TrustWatcher {
  private static final System.Logger LOG = System.getLogger(ReloadableTrust.class.getName());
  private static final int MAX_BYTES = 3 * 1024 * 1024;

  /** The file's text, or why there is none. */
  private record FileSnapshot(String text, boolean isFault) {}

  private final Path file;
  private final String name;
  private final CountDownLatch stopped = new CountDownLatch(1);
  private FileSnapshot handled;
  private FileSnapshot previous;
  private volatile @Nullable String failure;

  TrustWatcher(Path file) throws IOException {
    this.file = file;
    this.name = Text.printable(file.toString());
    this.handled = new FileSnapshot(text(file), false);
    this.previous = handled;
  }

  Trust first() {
    return parse(handled);
  }

  void start(Consumer<Trust> replace) {
    DaemonThreads.start("trust", () -> watch(replace));
  }

  void stop() {
    stopped.countDown();
  }

  Optional<String> failure() {
    return Optional.ofNullable(failure);
  }

  /** Reads the file once, and applies it if it is new and is the same as at the last reading. */
  void poll(Consumer<Trust> replace) {
    FileSnapshot current = read();
    if (current.equals(previous) && !current.equals(handled)) {
      handled = current;
      apply(current, replace);
    }
    previous = current;
  }

  private void watch(Consumer<Trust> replace) {
    try {
      while (!stopped.await(1, TimeUnit.SECONDS)) {
        poll(replace);
      }
    } catch (InterruptedException e) {
      fail(name + ": the watching was interrupted");
    }
  }

  private void apply(FileSnapshot reading, Consumer<Trust> replace) {
    try {
      replace.accept(parse(reading));
      failure = null;
      LOG.log(System.Logger.Level.INFO, "the trust was reloaded from " + name);
    } catch (FormatException e) {
      fail(Objects.toString(e.getMessage()));
    } catch (RuntimeException | Error e) {
      fail(name + ": " + Text.printable(Objects.toString(e.getMessage(), e.toString())));
    }
  }

  private void fail(String cause) {
    failure = cause;
    LOG.log(System.Logger.Level.WARNING, "the old trust stays in force: " + cause);
  }

  private Trust parse(FileSnapshot reading) {
    if (reading.isFault()) {
      throw new FormatException(reading.text());
    }
    try {
      return SavedFiles.isYaml(name)
          ? Trust.parseYaml(reading.text())
          : Trust.parseJson(reading.text());
    } catch (FormatException e) {
      throw e.at(name);
    }
  }

  private FileSnapshot read() {
    try {
      return new FileSnapshot(text(file), false);
    } catch (FormatException e) {
      return new FileSnapshot(Objects.toString(e.getMessage()), true);
    } catch (NoSuchFileException e) {
      return new FileSnapshot(name + ": no such file", true);
    } catch (IOException | RuntimeException | Error e) {
      return new FileSnapshot(name + ": cannot be read: " + Text.printable(e.toString()), true);
    }
  }

  private static String text(Path file) throws IOException {
    return SavedFiles.parseText(file, MAX_BYTES, Function.identity());
  }
}
