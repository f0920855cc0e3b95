package dev.boundpermit.cli;

import dev.boundpermit.agent.Agent;
import dev.boundpermit.agent.AgentException;
import dev.boundpermit.agent.Recipient;
import dev.boundpermit.agent.internal.decider.DeciderFault;
import dev.boundpermit.agent.internal.decider.HttpClients;
import dev.boundpermit.core.internal.io.DaemonThreads;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.server.agent.SidecarServer;
import dev.boundpermit.server.tls.CertificateAuthorities;
import dev.boundpermit.verifier.SizeLimits;
import dev.boundpermit.verifier.trust.Trust;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(
    name = "agent",
    description =
        "Runs a sidecar that gets a permit for each plain HTTP request, and sends it on once.")
final class SidecarCommand extends Subcommand {
  private static final int LONGEST_TIMEOUT_SECONDS = 3600;

  @Mixin private AgentOptions asking;

  @Option(
      names = "--key",
      required = true,
      paramLabel = "KEY",
      description = "The agent's private key, which signs its requests." + PrivateKeys.FORMS)
  private String key;

  @Option(
      names = "--types",
      required = true,
      paramLabel = "FILE",
      description = "The recipient's trust file, or only its audience and action_types.")
  private Path types;

  @Option(
      names = "--upstream",
      required = true,
      paramLabel = "URL",
      description = "The recipient's public address, to which a request's path is appended.")
  private URI upstream;

  @Option(
      names = "--recipient-key",
      required = true,
      paramLabel = "PUBLIC.jwk",
      description =
          "The public key that signs the recipient's confirmations. Repeat it for several.")
  private List<Path> recipientKeys = new ArrayList<>();

  @Option(
      names = "--state",
      paramLabel = "FILE",
      description = "The journal, in which calls outlast a restart. Default: KEY.journal.db.")
  private @Nullable Path state;

  @Option(
      names = "--timeout",
      paramLabel = "SECONDS",
      description = "How long a request to the recipient is waited for and retried. Default: 30.")
  private int timeout = 30;

  @Option(
      names = "--upstream-ca",
      paramLabel = "FILE",
      description =
          "Trust only these certificates, in PEM, for the recipient. Default: Java's own.")
  private @Nullable Path upstreamCa;

  @Option(
      names = "--max-body",
      paramLabel = "BYTES",
      description = "The largest body of a request. Default: 1048576.")
  private int maxBody = SizeLimits.defaults().bodyBytes();

  @Mixin private ListenOptions listening;

  SidecarCommand(Terminal terminal) {
    super(terminal);
  }

  @Override
  public Integer call() throws Exception {
    if (timeout < 1 || timeout > LONGEST_TIMEOUT_SECONDS) {
      throw new FormatException("--timeout is from 1 to " + LONGEST_TIMEOUT_SECONDS);
    }
    int bodyBytes = SizeLimits.defaults().withBodyBytes(maxBody).bodyBytes();
    Trust known = Trust.loadActionTypes(types);
    Signer signer = PrivateKeys.open(key);
    List<VerificationKey> confirmationKeys = LogOptions.publicKeys(recipientKeys);
    String thumbprint = signer.verificationKey().thumbprint();
    if (confirmationKeys.stream().map(VerificationKey::thumbprint).anyMatch(thumbprint::equals)) {
      throw new FormatException(
          "--recipient-key is the agent's own key, and must be the recipient's");
    }
    Agent.Builder settings =
        asking
            .builder()
            .key(signer)
            .recipient(
                Recipient.of(
                    known.audience(), upstream, confirmationKeys.toArray(VerificationKey[]::new)))
            .apiTimeout(Duration.ofSeconds(timeout))
            .journal(journal())
            .scope(known.audience());
    if (upstreamCa != null) {
      settings.httpClient(
          HttpClients.builder().sslContext(CertificateAuthorities.trusting(upstreamCa)).build());
    }
    AgentOptions.warnIfNew(journal(), terminal::warn);
    try (ServerProcess process = ServerProcess.open(this, listening, false);
        Agent agent = settings.build()) {
      DaemonThreads.start("check-key", () -> checkBearerKey(agent, process));
      SidecarServer sidecar =
          new SidecarServer(process.settings(), agent, known, upstream, bodyBytes);
      process.serving(sidecar.start(), sidecar::close);
      sidecar.join();
    }
    return Exit.OK;
  }

  /** The decider may start later, and onedoor lists no policies, so only a refusal is told. */
  private static void checkBearerKey(Agent agent, ServerProcess process) {
    try {
      var unused = agent.policies();
    } catch (AgentException e) {
      if (e.getCause() instanceof DeciderFault fault
          && fault.kind() == DeciderFault.Kind.WRONG_KEY) {
        process.warn("no call can run, because " + e.getMessage());
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private Path journal() {
    if (state == null && PrivateKeys.isInVault(key)) {
      throw new FormatException("with a key in Vault, --state must say where the journal is kept");
    }
    return state == null ? Path.of(key + ".journal.db") : state;
  }
}
