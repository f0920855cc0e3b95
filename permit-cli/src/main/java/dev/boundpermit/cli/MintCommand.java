package dev.boundpermit.cli;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.util.Objects.requireNonNull;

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
  /** As in the decider, so that a permit for a long body still fits a server's header. */
  private static final int LARGEST_DERIVED_VALUE = 1024;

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
      paramLabel = "NAME",
      description = "The recipient, as its trust names it. Default: the name in --trust.")
  private @Nullable String audience;

  @Option(
      names = "--presenter",
      required = true,
      paramLabel = "PUBLIC",
      description = "The presenter's public key, JWK or PEM.")
  private Path presenter;

  @Option(
      names = "--type",
      paramLabel = "TYPE",
      description = "The action's type. With --trust, the request must be of this type.")
  private @Nullable String type;

  @Option(
      names = "--action",
      paramLabel = "ACTION.json",
      description =
          "The action as JSON; - for standard input. Leave it out to derive the action with --trust and --url.")
  private @Nullable Path action;

  @Mixin private DerivationOptions request;

  @Option(
      names = "--lifetime",
      paramLabel = "SECONDS",
      description = "How long it lives. Default: 60, unless the type in --trust allows less.")
  private @Nullable Integer lifetime;

  @Option(
      names = "--max-lifetime",
      paramLabel = "SECONDS",
      description =
          "The longest life that the recipient allows. Default: the type's in --trust, or else 120.")
  private @Nullable Long maxLifetime;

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
    Decided decided = request.isAnyGiven() ? derived() : asWritten();
    PermitIssuer.Builder minter =
        PermitIssuer.builder()
            .issuer(issuer)
            .key(PrivateKeys.open(key))
            .clock(time.clock())
            .maxLifetime(
                maxLifetime == null ? decided.maxLifetime() : Duration.ofSeconds(maxLifetime));
    MintedPermit permit = mint(minter, grant(decided));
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

  private record Decided(String audience, String type, Action action, Duration maxLifetime) {}

  private Decided asWritten() throws IOException {
    if (audience == null || type == null || action == null) {
      throw new FormatException(
          "give --audience, --type and --action, or derive them from a request with --trust and --url");
    }
    Action written =
        terminal.read(action, MAX_FILE_BYTES, bytes -> Action.parse(SavedFiles.text(bytes)));
    return new Decided(audience, type, written, PermitFormat.DEFAULT_MAX_LIFETIME);
  }

  private Decided derived() throws IOException {
    if (action != null) {
      throw new FormatException(
          "give --action, or --trust and a request to derive it from, and not both");
    }
    DerivationOptions.Derivation found = request.derive(terminal);
    String name = found.derived().type();
    if (type != null && !type.equals(name)) {
      throw new FormatException(
          "the request is of the type " + quote(name) + ", and --type is " + quote(type));
    } else if (audience != null && !audience.equals(found.trust().audience())) {
      throw new FormatException(
          "the trust's audience is "
              + quote(found.trust().audience())
              + ", and --audience is "
              + quote(audience));
    }
    return new Decided(
        found.trust().audience(),
        name,
        found.derived().action(),
        requireNonNull(found.trust().actionTypes().get(name)).maxLifetime());
  }

  private Grant.Builder grant(Decided decided) throws IOException {
    for (String name : omitted) {
      if (!decided.action().members().containsKey(name)) {
        throw new FormatException(
            "--omit names " + quote(name) + ", which the action does not have");
      }
    }
    Grant.Builder grant =
        Grant.builder()
            .subject(subject)
            .audience(decided.audience())
            .presenter(VerificationKey.load(presenter))
            .action(decided.type(), decided.action())
            .lifetime(
                Duration.ofSeconds(
                    lifetime == null ? Math.min(60, decided.maxLifetime().toSeconds()) : lifetime))
            .omit(omitted.toArray(String[]::new));
    if (request.isAnyGiven()) {
      grant.omitLargerThan(LARGEST_DERIVED_VALUE);
    }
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
