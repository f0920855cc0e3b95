package dev.boundpermit.system;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditReport;
import dev.boundpermit.core.audit.AuditVerifier;
import dev.boundpermit.core.audit.Checkpoint;
import dev.boundpermit.core.audit.KeyChange;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.core.vault.VaultSigner;
import dev.boundpermit.decider.Assurance;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.LedgerReport;
import dev.boundpermit.decider.LedgerVerifier;
import dev.boundpermit.fixtures.Agent;
import dev.boundpermit.fixtures.ChildJvm;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PermitRequest;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.issuer.Attempt;
import dev.boundpermit.issuer.Confirmation;
import dev.boundpermit.issuer.ConfirmationVerifier;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.assertj.core.util.Throwables;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The library and the commands, with their keys in the real Vault. */
@NeedsServers
class VaultTest {
  private static final byte[] MESSAGE = {1, 2, 3};
  @TempDir static Path shared;
  private static VaultServer vault;
  private static String token;

  @TempDir Path folder;

  @BeforeAll
  static void startVault() throws IOException {
    vault = new VaultServer(shared);
    vault.enableTransit();
    vault.run("write transit/keys/main type=ed25519");
    vault.run("write -f transit/keys/main/rotate");
    token = vault.token("keys/*", "sign/*");
  }

  @AfterAll
  static void stopVault() {
    vault.close();
  }

  @Test
  void aRotationInVaultLeavesASignerAloneAndAReplacedKeyWritesNothing() throws IOException {
    vault.run("write transit/keys/replaced type=ed25519");
    VaultSigner signer = VaultSigner.open("transit/replaced@1", vault.settings(token));
    vault.run("write -f transit/keys/replaced/rotate");
    assertThat(signer.verificationKey().verifies(MESSAGE, signer.sign(MESSAGE))).isTrue();

    Path file = folder.resolve("audit.jsonl");
    try (AuditFile log = AuditFile.open(file, signer)) {
      log.record(FailingSignerTest.event(1));
      vault.run("write transit/keys/replaced/config deletion_allowed=true");
      vault.run("delete transit/keys/replaced");
      vault.run("write transit/keys/replaced type=ed25519");
      assertThatThrownBy(() -> log.record(FailingSignerTest.event(2)))
          .hasMessageContaining("was the key rotated or replaced?");
    }
    assertThat(AuditVerifier.of(signer.verificationKey()).verify(file))
        .hasToString("the chain holds up to seq 1");
  }

  @Test
  void aTokensFileIsReadForEachCallHoweverItWasSaved() throws IOException {
    Path file = Files.writeString(folder.resolve("token"), "\uFEFF" + token + "\r\n\r\n");
    Map<String, String> settings = vault.settings("");
    settings.put("VAULT_TOKEN_FILE", file.toString());
    VaultSigner signer = VaultSigner.open("transit/main@1", settings);
    Files.writeString(file, "hvs.expired");
    assertThatThrownBy(() -> signer.sign(MESSAGE))
        .hasMessageContainingAll("403", "permission denied");
    Files.writeString(file, token);
    assertThat(signer.verificationKey().verifies(MESSAGE, signer.sign(MESSAGE))).isTrue();
  }

  @Test
  void aKeyThatCannotBeUsedIsRefusedWithTheCause() throws IOException {
    vault.run("write transit/keys/p256 type=ecdsa-p256");
    vault.run("write transit/keys/derived type=ed25519 derived=true");
    Map.of(
            "transit/p256@1",
            "must be ed25519",
            "transit/derived@1",
            "a derived key",
            "transit/main@3",
            "its latest is 2",
            "transit/none@1",
            "404",
            "transit/main",
            "MOUNT/NAME@VERSION",
            "transit/../sys/main@1",
            "MOUNT/NAME@VERSION")
        .forEach(
            (key, cause) ->
                assertThatThrownBy(() -> VaultSigner.open(key, vault.settings(token)))
                    .hasMessageContaining(cause));
  }

  @ParameterizedTest
  @CsvSource({
    "VAULT_ADDR,,VAULT_ADDR is not set",
    "VAULT_ADDR,SECRET,must be an https URL",
    "VAULT_ADDR,a SECRET,not a URL",
    "VAULT_TOKEN,,either VAULT_TOKEN or",
    "VAULT_TOKEN,SECRETx,403",
    "VAULT_TOKEN,SECRET\u0007x,printable ASCII",
    "VAULT_TOKEN_FILE,SECRET,VAULT_TOKEN_FILE names cannot be read",
    "VAULT_CACERT,SECRET,VAULT_CACERT names cannot be read",
    "VAULT_CACERT,,SSLHandshakeException"
  })
  void aWrongSettingIsNamedAndTheTokenIsNotShown(String name, String value, String cause) {
    Map<String, String> settings = vault.settings(name.equals("VAULT_TOKEN_FILE") ? "" : token);
    settings.put(name, Objects.toString(value, "").replace("SECRET", token));
    assertThat(
            Throwables.getStackTrace(
                catchThrowable(() -> VaultSigner.open("transit/main@1", settings))))
        .contains(cause)
        .doesNotContain(token);
  }

  @Test
  void aCommandStopsAtOnceOnATokenThatMayNotSignAndPrintsNoToken() throws IOException {
    String mayOnlyRead = vault.token("keys/*");
    ChildProcess refused = permit(mayOnlyRead, "status serve --key vault:transit/main@1 --port 0");
    assertThat(refused.exitCode()).isEqualTo(3);
    assertThat(refused.output())
        .hasLineCount(1)
        .contains("403", "permission denied")
        .doesNotContain(mayOnlyRead, "Exception");
    ChildProcess misplaced = permit(token, "pubkey --vault-token=" + token + " --key k");
    assertThat(misplaced.exitCode()).isEqualTo(2);
    assertThat(misplaced.output())
        .contains("belongs in VAULT_TOKEN")
        .doesNotContain(token.substring(0, 16));
  }

  @Test
  @Tag("once")
  void theProxyKeepsAResultWhileVaultIsFrozenAndItsLogMovesToTheNextVersion() throws Exception {
    Agent agent = new Agent();
    agent.save(folder);
    VerificationKey first =
        VaultSigner.open("transit/main@1", vault.settings(token)).verificationKey();
    int upstream = Ports.claim();
    try (Service service = new Service(upstream);
        WatchedServer proxy =
            serve(
                "serve --trust trust.yaml --store jdbc:sqlite:permits.db --key vault:transit/main@1 --audit audit.jsonl --upstream http://127.0.0.1:"
                    + upstream)) {
      service.handler =
          exchange -> {
            vault.process.signal("STOP");
            Service.answer(exchange, 201, "paid");
          };
      PermitRequest order = agent.order();
      try {
        assertThat(order.send(proxy.port()).body()).isEqualTo("paid");
        proxy.awaitReadiness(503, "confirmation-key");
        assertThat(agent.order().send(proxy.port()).status()).isEqualTo(503);
      } finally {
        vault.process.signal("CONT");
      }
      proxy.awaitReadiness(200, "ready");
      String confirmation = order.send(proxy.port()).field("AADP-Confirmation");
      assertThat(
              ConfirmationVerifier.of(Agent.AUDIENCE, first)
                  .verify(confirmation, List.of(Attempt.of(order.request(), Instant.now())))
                  .outcome())
          .isEqualTo(Confirmation.Outcome.EFFECTED);
      assertThat(service.received).hasSize(1);
      assertThat(proxy.process().output()).doesNotContain(token);
    }
    assertThat(folder.resolve("audit.jsonl")).content().contains("\"hookPoint\":\"complete\"");
    permit(
            token,
            "audit rotate --key vault:transit/main@2 --previous-key vault:transit/main@1 audit.jsonl")
        .result();
    Files.writeString(folder.resolve("first.jwk"), first.toJwk());
    Checkpoint end =
        Checkpoint.parse(
            permit(
                    token,
                    "audit checkpoint --earlier-key first.jwk --key vault:transit/main@2 audit.jsonl")
                .result());
    AuditReport report =
        AuditVerifier.of(first).against(List.of(end)).verify(folder.resolve("audit.jsonl"));
    assertThat(report.brokenAt()).isEmpty();
    assertThat(report.keyChanges()).extracting(KeyChange::seq).containsExactly(end.count());
  }

  @Test
  @Tag("once")
  void theDecidersCommandsSignItsLedger() throws Exception {
    Files.writeString(folder.resolve("policies.yaml"), "policies: [{action_type: read, tier: 0}]");
    String key = " --db decider.db --key vault:transit/main@2";
    serve("decider serve --policies policies.yaml" + key).close();
    permit(token, "decider killswitch on --name ann" + key).result();
    Checkpoint end = Checkpoint.parse(permit(token, "decider checkpoint" + key).result());
    try (Decider decider = Decider.builder().sqlite(folder.resolve("decider.db"))) {
      LedgerReport report =
          LedgerVerifier.of(
                  List.of(
                      VaultSigner.open("transit/main@2", vault.settings(token)).verificationKey()))
              .against(List.of(end))
              .verify(decider.ledger());
      assertThat(report.fault()).isEmpty();
      assertThat(report.rows(Assurance.VERIFIED)).isEqualTo(2);
    }
  }

  private WatchedServer serve(String arguments) throws IOException {
    int port = Ports.claim();
    int management = Ports.claim();
    ChildProcess process =
        permit(token, arguments + " --port " + port + " --management-port " + management);
    return new WatchedServer(
        folder, process.awaitOutput("http://127.0.0.1:" + port), port, management);
  }

  /** The token reaches the command in a file, as Vault Agent hands it over. */
  private ChildProcess permit(String secret, String arguments) throws IOException {
    Path file = Files.writeString(folder.resolve("token"), secret);
    return ChildProcess.start(
        folder,
        "env",
        vault.variables(""),
        "VAULT_TOKEN_FILE=" + file,
        "PERMIT_DECIDE_KEYS=" + DecisionService.AGENT,
        ChildJvm.command(),
        "-XX:+UseSerialGC",
        "-XX:TieredStopAtLevel=1",
        "--enable-native-access=ALL-UNNAMED",
        "dev.boundpermit.cli.Main",
        List.of(arguments.split(" ", 0)));
  }
}
