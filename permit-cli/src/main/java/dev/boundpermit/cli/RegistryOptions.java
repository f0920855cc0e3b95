package dev.boundpermit.cli;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.issuer.StatusRegistry;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that name a status registry. */
final class RegistryOptions {
  @Option(
      names = "--status",
      paramLabel = "FILE",
      description =
          "The status registry, a SQLite file. A permit minted with it is status-checked, and can be revoked.")
  private @Nullable Path file;

  @Option(
      names = "--status-uri",
      paramLabel = "URL",
      description = "Where the registry's lists are published. Needed to create it.")
  private @Nullable URI base;

  Optional<StatusRegistry> open() throws IOException {
    if (file == null) {
      if (base != null) {
        throw new FormatException("--status-uri needs --status, the registry's file");
      }
      return Optional.empty();
    } else if (base == null && !Files.exists(file)) {
      throw new FormatException(
          Text.printable(file.toString())
              + ": no such file; to create the registry, give --status-uri");
    }
    return Optional.of(
        base == null ? StatusRegistry.sqlite(file) : StatusRegistry.sqlite(file, base));
  }
}
