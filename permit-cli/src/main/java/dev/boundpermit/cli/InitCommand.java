package dev.boundpermit.cli;

import dev.boundpermit.cli.openapi.NewFiles;
import dev.boundpermit.cli.openapi.NextCommands;
import dev.boundpermit.cli.openapi.Parties;
import dev.boundpermit.cli.openapi.Translation;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.core.key.VerificationKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "init",
    description =
        "Writes a trust file, policies and keys for the API that an OpenAPI file describes.")
final class InitCommand extends Subcommand {
  /** The launcher sets this to its own path, since it need not be on the PATH. */
  private static final String LAUNCHER = "boundpermit.launcher";

  @Option(
      names = "--openapi",
      required = true,
      paramLabel = "FILE",
      description = "OpenAPI 3.0 or 3.1, in JSON or YAML, of at most 32 MiB; - for standard input.")
  private Path openapi;

  @Option(
      names = "--audience",
      required = true,
      paramLabel = "URL",
      description = "The API's name in permits, such as https://api.example.")
  private String audience;

  @Option(
      names = "--out",
      required = true,
      paramLabel = "DIR",
      description = "The folder for the new files. No file is overwritten.")
  private Path out;

  @Option(
      names = "--base-path",
      paramLabel = "PATH",
      description =
          "What every path is under, such as /v1. Default: the path of the file's server.")
  private @Nullable String basePath;

  InitCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    checkOptions();
    NewFiles files = new NewFiles(out);
    Parties parties =
        new Parties(
            audience, newKey("issuer", files), newKey("agent", files), newKey("recipient", files));

    Translation translation =
        terminal.read(
            openapi,
            Translation.MAX_BYTES,
            bytes -> Translation.of(SavedFiles.text(bytes), openapi.toString(), parties, basePath));
    files.add("trust.yaml", translation.trust());
    files.add("policies.yaml", translation.policies());
    files.add("notes.txt", translation.notes());
    files.write();
    List<String> next =
        NextCommands.of(
            System.getProperty(LAUNCHER, "permit"),
            out.toRealPath(),
            parties,
            translation.sampleRead());
    if (json) {
      printJson(translation, files.names(), next);
    } else {
      printSummary(translation);
      terminal.line("");
      next.forEach(terminal::line);
    }
    return Exit.OK;
  }

  private void checkOptions() {
    if (!audience.matches("https?://[!-~&&[^/?#@]]{1,200}(/[!-~&&[^?#]]{0,200})?")) {
      throw new FormatException(
          "--audience must be a URL with no user and no query, such as https://api.example");
    } else if (basePath != null && !basePath.startsWith("/")) {
      throw new FormatException("--base-path must start with /");
    }
  }

  private static VerificationKey newKey(String name, NewFiles files) {
    SigningKey key = SigningKey.generate();
    files.addSecret(name + ".jwk", key.toPrivateJwk() + '\n');
    files.add(name + ".pub.jwk", key.verificationKey().toJwk() + '\n');
    return key.verificationKey();
  }

  private void printSummary(Translation translation) {
    List<Translation.Closed> closed = translation.closed();
    int open = translation.operations() - closed.size();
    terminal.line("Wrote trust.yaml, policies.yaml, notes.txt and three key pairs to " + out + '.');
    terminal.line(
        "Operations covered: %d of %d. Reads, which are automatic: %d. Writes, which need a person: %d."
            .formatted(
                open, translation.operations(), translation.reads(), open - translation.reads()));
    terminal.line("Bounds taken from the schemas: " + translation.bounds() + '.');
    terminal.line(
        "If the API has a route that the file leaves out, add it to trust.yaml with no grant, or a"
            + " permit for a route with a variable may reach it.");
    if (translation.notCarried() > 0) {
      terminal.line(
          "Rules of the schemas that could not be carried over: "
              + translation.notCarried()
              + ". See notes.txt.");
    }
    if (translation.narrowed() > 0) {
      terminal.line(
          "Operations that refuse some requests which the file allows: "
              + translation.narrowed()
              + ". See notes.txt.");
    }
    for (Translation.Closed operation : closed) {
      terminal.line(
          "Closed: %s (%s %s): %s."
              .formatted(
                  operation.name(),
                  operation.method(),
                  Text.shorten(operation.path()),
                  operation.reason()));
    }
  }

  private void printJson(Translation translation, List<String> files, List<String> next) {
    terminal.json(
        members(
            "files",
            files,
            "operations",
            translation.operations(),
            "covered",
            translation.operations() - translation.closed().size(),
            "reads",
            translation.reads(),
            "bounds",
            translation.bounds(),
            "not_carried_over",
            translation.notCarried(),
            "narrowed",
            translation.narrowed(),
            "closed",
            translation.closed().stream()
                .map(
                    closed ->
                        members(
                            "name",
                            closed.name(),
                            "method",
                            closed.method(),
                            "path",
                            Text.printable(closed.path()),
                            "reason",
                            closed.reason()))
                .toList(),
            "next",
            next));
  }
}
