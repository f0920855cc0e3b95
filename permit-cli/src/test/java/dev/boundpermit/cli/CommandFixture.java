package dev.boundpermit.cli;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Arrays;
import java.util.stream.Stream;

/** A folder with keys, trust and a permit, made as a user would make them. */
final class CommandFixture {
  static final long NOW = 1_790_000_000;
  static final String BODY = "{\"payee\":\"café\",\"amount_eur\":\"40.00\"}";

  private final Path folder;

  CommandFixture(Path folder) throws IOException {
    this.folder = folder;
    String issuer = Run.of("keygen", "--out", file("issuer.jwk")).result();
    String agent = Run.of("keygen", "--out", file("agent.jwk")).result();
    save("agent.pub", agent);
    save("action.json", BODY);
    save(
        "trust.yaml",
        """
        audience: api
        action_types: {pay: {route: POST /pay}}
        issuers: [{issuer: bank, keys: [%s], may_grant: {pay: []}}]
        presenter_keys: [%s]
        """
            .formatted(issuer.strip(), agent.strip()));
    save("permit.txt", mint().result());
  }

  Path file(String name) {
    return folder.resolve(name);
  }

  @CanIgnoreReturnValue
  Path save(String name, String text) throws IOException {
    return Files.writeString(file(name), text);
  }

  Run mint(Object... more) {
    return run(
        more,
        "mint",
        "--key",
        file("issuer.jwk"),
        "--issuer",
        "bank",
        "--subject",
        "agent\u001b[2J",
        "--audience",
        "api",
        "--presenter",
        file("agent.pub"),
        "--type",
        "pay",
        "--action",
        file("action.json"),
        "--now",
        NOW);
  }

  Run sign(Object... more) {
    return run(
        more,
        "sign",
        "--key",
        file("agent.jwk"),
        "--permit",
        file("permit.txt"),
        "--url",
        "https://api.example/pay",
        "--body",
        file("action.json"),
        "--now",
        NOW);
  }

  Run verify(String request, Object... more) throws IOException {
    return run(
        more,
        "verify",
        "--trust",
        file("trust.yaml"),
        "--now",
        Instant.ofEpochSecond(NOW),
        save("request.http", request));
  }

  static Run run(Object[] more, Object... arguments) {
    return Run.of(Stream.concat(Arrays.stream(arguments), Arrays.stream(more)).toArray());
  }
}
