package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.core.internal.json.Fields;
import dev.boundpermit.core.internal.json.JsonValues;
import dev.boundpermit.core.internal.json.JsonWriter;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.DecisionService;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.RawHttpConnection;
import dev.boundpermit.fixtures.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The processes of {@code permit decider serve} and {@code permit studio} on a shop's database. */
final class Deployment implements AutoCloseable {
  final Path folder;
  final Shop shop;
  private final String database;
  private final int deciderPort = Ports.claim();
  private final ChildProcess decider;
  private final List<ChildProcess> processes = new ArrayList<>();

  /** Starts the decider, and does not wait for it. */
  Deployment(Path folder, Shop shop, String database) throws IOException {
    this.folder = folder;
    this.shop = shop;
    this.database = database;
    Files.writeString(folder.resolve("issuer.jwk"), shop.key.toPrivateJwk());
    Files.writeString(folder.resolve("issuer.pub.jwk"), shop.key.verificationKey().toJwk());
    decider =
        serve(
            List.of(
                "decider", "serve", "--issuer", Shop.ISSUER, "--origin", "issuer.example/ledger"),
            deciderPort);
  }

  /** Starts a Studio, and does not wait for it. */
  ChildProcess studio(int port, Object... options) throws IOException {
    return serve(List.of("studio", List.of(options)), port);
  }

  private ChildProcess serve(List<?> command, int port) throws IOException {
    return permit(command, "--db", database, "--key", "issuer.jwk", "--port", port);
  }

  ChildProcess permit(Object... arguments) throws IOException {
    ChildProcess process =
        ChildProcess.java(folder, "dev.boundpermit.cli.Main", List.of(arguments));
    processes.add(process);
    return process;
  }

  /** Calls the decider's service as an agent. */
  Fields call(String agent, String path, Object... namesAndValues) throws IOException {
    decider.awaitOutput("listening");
    String body = JsonWriter.compact(JsonValues.members(namesAndValues));
    Reply reply =
        RawHttpConnection.exchange(
            deciderPort, DecisionService.call(shop.keyOf(agent), "POST " + path, body));
    assertThat(reply.status()).as(reply.body()).isEqualTo(200);
    return new Fields(DecisionService.json(reply));
  }

  @Override
  public void close() {
    processes.forEach(ChildProcess::close);
    shop.close();
  }
}
