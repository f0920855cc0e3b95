package dev.boundpermit.system;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The real Vault in its development mode, over TLS on loopback, with the transit engine. */
final class VaultServer implements AutoCloseable {
  private static final String ROOT_TOKEN = "root-of-this-test";

  final ChildProcess process;
  private final Path folder;
  private final int port = Ports.claim();

  VaultServer(Path folder) throws IOException {
    this.folder = folder;
    process =
        ChildProcess.start(
            folder,
            "vault",
            "server",
            "-dev-tls",
            "-dev-tls-cert-dir=" + folder,
            "-dev-no-store-token",
            "-dev-root-token-id=" + ROOT_TOKEN,
            "-dev-listen-address=127.0.0.1:" + port);
  }

  void enableTransit() throws IOException {
    process.awaitOutput("Root Token");
    run("secrets enable transit");
  }

  /** Runs Vault's own command as root. */
  @CanIgnoreReturnValue
  String run(String words) throws IOException {
    return ChildProcess.start(
            folder, "env", variables(ROOT_TOKEN), "vault", List.of(words.split(" ", 0)))
        .result()
        .strip();
  }

  Map<String, String> settings(String token) {
    return new HashMap<>(
        Map.of(
            "VAULT_ADDR",
            "https://127.0.0.1:" + port,
            "VAULT_CACERT",
            folder.resolve("vault-ca.pem").toString(),
            "VAULT_TOKEN",
            token));
  }

  /** Returns the settings as arguments of {@code env}. */
  List<String> variables(String token) {
    return settings(token).entrySet().stream().map(Object::toString).toList();
  }

  /** Returns a new token that may do these things under {@code transit/}. */
  String token(String... paths) throws IOException {
    Path policy = Files.createTempFile(folder, "policy", ".hcl");
    Files.write(
        policy,
        Stream.of(paths)
            .map("path \"transit/%s\" { capabilities = [\"read\", \"update\"] }"::formatted)
            .toList());
    run("policy write " + policy.getFileName() + ' ' + policy);
    return run("token create -field=token -policy=" + policy.getFileName());
  }

  @Override
  public void close() {
    process.close();
  }
}
