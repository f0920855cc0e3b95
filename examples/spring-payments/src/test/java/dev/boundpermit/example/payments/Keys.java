package dev.boundpermit.example.payments;

import dev.boundpermit.fixtures.Agent;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The files with which the service and its agent start. */
final class Keys {
  private Keys() {}

  /** Writes the private keys, the recipient's public one, and the trust. */
  static void save(Agent agent, Path folder) throws IOException {
    agent.save(folder);
    Files.writeString(
        folder.resolve("recipient.pub.jwk"), agent.recipientKey.verificationKey().toJwk());
    Files.writeString(folder.resolve("issuer.jwk"), agent.issuerKey.toPrivateJwk());
    Files.writeString(folder.resolve("agent.jwk"), agent.key.toPrivateJwk());
    Files.writeString(
        folder.resolve("trust.yaml"),
        Files.readString(Path.of("trust.template.yaml"))
            .replace("$ISSUER_KEY", agent.issuerKey.verificationKey().toJwk())
            .replace("$AGENT_KEY", agent.key.verificationKey().toJwk()));
  }
}
