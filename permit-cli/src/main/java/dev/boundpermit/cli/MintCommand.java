package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;

import dev.boundpermit.core.Action;
import dev.boundpermit.core.internal.jws.PermitFormat;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.issuer.Grant;
import dev.boundpermit.issuer.MintedPermit;
import dev.boundpermit.issuer.PermitIssuer;
import dev.boundpermit.issuer.StatusRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(name = "mint", description = "Prints a permit for one action.")
final class MintCommand extends Subcommand {
  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The issuer's private key." + PrivateKeys.FORMS)
  private String key;

  @Option(
      names = "--issuer",
      required = true,
      paramLabel = "NAME",
      description = "The issuer, as the recipient's trust names it.")
  private String issuer;

  @Option(
      names = "--subject",
      required = true,
      paramLabel = "NAME",
      description = "The presenter's name.")
  private String subject;

  @Option(
      names = "--audience",
      required = true,
      paramLabel = "NAME",
      description = "The recipient, as its trust names it.")
  private String audience;

  @Option(
      names = "--presenter",
      required = true,
      paramLabel = "PUBLIC",
      description = "The presenter's public key, JWK or PEM.")
  private Path presenter;

  @Option(
      names = "--type",
      required = true,
      paramLabel = "TYPE",
      description = "The action's type.")
  private String type;

  @Option(
      names = "--action",
      required = true,
      paramLabel = "ACTION.json",
      description =
          "The body's members, with the path's variables and the query's parameters; - for standard input.")
  private Path action;

  @Option(
      names = "--lifetime",
      paramLabel = "SECONDS",
      description = "How long it lives. Default: 60.")
  private int lifetime = 60;

  @Option(
      names = "--max-lifetime",
      paramLabel = "SECONDS",
      description = "The longest life that the recipient allows. Default: 120.")
  private long maxLifetime = PermitFormat.DEFAULT_MAX_LIFETIME.toSeconds();

  @Option(
      names = "--id",
      paramLabel = "JTI",
      description = "The one-time id. Default: 128 random bits.")
  private @Nullable String id;

  @Option(
      names = "--omit",
      paramLabel = "MEMBER",
      description =
          "Leave a large member out of authorization_details. The digest still covers it.")
  private List<String> omitted = new ArrayList<>();

  @Option(
      names = "--policy-version",
      paramLabel = "VERSION",
      description = "The version of the policy that decided.")
  private @Nullable String policyVersion;

  @Option(
      names = "--mandate",
      arity = "3",
      hideParamSyntax = true,
      paramLabel = "TYPE ID DIGEST",
      description = "The mandate that the permit cites.")
  private List<String> mandate = new ArrayList<>();

  @Mixin private RegistryOptions registry;
  @Mixin private TimeOption time;

  MintCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws IOException {
    PermitIssuer.Builder minter =
        PermitIssuer.builder()
            .issuer(issuer)
            .key(PrivateKeys.open(key))
            .clock(time.clock())
            .maxLifetime(Duration.ofSeconds(maxLifetime));
    MintedPermit permit = mint(minter, grant());
    if (json) {
      terminal.json(
          members(
              "permit",
              permit.token(),
              "jti",
              permit.id(),
              "exp",
              permit.expiresAt().getEpochSecond()));
    } else {
      terminal.line(permit.token());
    }
    return Exit.OK;
  }

  private MintedPermit mint(PermitIssuer.Builder minter, Grant.Builder grant) throws IOException {
    Optional<StatusRegistry> named = registry.open();
    if (named.isEmpty()) {
      return minter.build().mint(grant.build());
    }
    try (StatusRegistry open = named.get()) {
      return minter.statusRegistry(open).build().mint(grant.statusChecked().build());
    }
  }

  private Grant.Builder grant() throws IOException {
    Action decided =
        terminal.read(action, MAX_FILE_BYTES, bytes -> Action.parse(SavedFiles.text(bytes)));
    for (String name : omitted) {
      if (!decided.members().containsKey(name)) {
        throw new FormatException(
            "--omit names " + quote(name) + ", which the action does not have");
      }
    }
    Grant.Builder grant =
        Grant.builder()
            .subject(subject)
            .audience(audience)
            .presenter(VerificationKey.load(presenter))
            .action(type, decided)
            .lifetime(Duration.ofSeconds(lifetime))
            .omit(omitted.toArray(String[]::new));
    if (id != null) {
      grant.id(id);
    }
    if (policyVersion != null) {
      grant.policyVersion(policyVersion);
    }
    if (mandate.size() > 3) {
      throw new FormatException(
          "a permit cites one mandate, and --mandate is given more than once");
    } else if (!mandate.isEmpty()) {
      grant.mandate(mandate.get(0), mandate.get(1), mandate.get(2));
    }
    return grant;
  }
}
