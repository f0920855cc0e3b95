package dev.boundpermit.cli;

import dev.boundpermit.issuer.StatusRegistry;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ArgGroup;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    name = "revoke",
    description =
        "Revokes status-checked permits that were minted so far. Exits with 1 if it finds none.")
final class RevokeCommand extends Subcommand {
  @Option(
      names = "--status",
      required = true,
      paramLabel = "FILE",
      description = "The status registry.")
  private Path registry;

  @ArgGroup(multiplicity = "1")
  private Which which = new Which();

  static final class Which {
    @Option(names = "--id", paramLabel = "JTI", description = "The permit with this id.")
    private @Nullable String id;

    @Option(
        names = "--permit",
        paramLabel = "FILE",
        description = "The permit in this file; - for standard input.")
    private @Nullable Path permit;

    @Option(
        names = "--policy-version",
        paramLabel = "VERSION",
        description = "All under this policy version.")
    private @Nullable String policyVersion;

    @Option(names = "--mandate", paramLabel = "ID", description = "All that cite this mandate.")
    private @Nullable String mandate;

    @Option(names = "--all", description = "All.")
    private boolean all;
  }

  RevokeCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    long found;
    try (StatusRegistry open = StatusRegistry.sqlite(registry)) {
      found = revoke(open);
    }
    if (json) {
      terminal.json(members("revoked", found));
    } else if (found > 0) {
      terminal.line(found + (found == 1 ? " permit is" : " permits are") + " revoked");
    } else {
      terminal.line(
          "nothing was revoked: the registry has no such permit; only one minted with this --status can be revoked");
    }
    return found > 0 ? Exit.OK : Exit.REFUSED;
  }

  private long revoke(StatusRegistry open) throws IOException {
    if (which.id != null) {
      return open.revokePermit(which.id);
    } else if (which.permit != null) {
      // The permit is revoked by its entry in the list, since another permit may have its id.
      return terminal
                      .read(which.permit, MAX_FILE_BYTES, Subcommand::savedToken)
                      .claims()
                      .get("status")
                  instanceof Map<?, ?> status
              && status.get("status_list") instanceof Map<?, ?> entry
              && entry.get("uri") instanceof String list
              && entry.get("idx") instanceof BigInteger index
              && index.bitLength() < Long.SIZE
          ? open.revokeEntry(list, index.longValue())
          : 0;
    } else if (which.policyVersion != null) {
      return open.revokePolicyVersion(which.policyVersion);
    } else if (which.mandate != null) {
      return open.revokeMandate(which.mandate);
    }
    return which.all ? open.revokeAll() : 0;
  }
}
