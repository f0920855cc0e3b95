package dev.boundpermit.system;

import dev.boundpermit.cli.Main;
import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import dev.boundpermit.fixtures.routers.RoutedApi;
import dev.boundpermit.fixtures.routers.RouterAgreement;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A router in another language, behind {@code permit serve}. */
abstract class ProxiedRouterAgreement extends RouterAgreement {
  /**
   * Starts the router, which reads the file {@code operations.json}, and waits until it listens.
   */
  abstract ChildProcess router(Path folder, int port) throws IOException;

  static Path script(String name) {
    return Path.of("src/test/resources/routers", name).toAbsolutePath();
  }

  @Override
  protected int start(RoutedApi api, Consumer<AutoCloseable> toClose) throws IOException {
    Path folder = Files.createTempDirectory(Path.of("target").toAbsolutePath(), "router");
    Files.writeString(folder.resolve("operations.json"), api.toJson());
    Files.writeString(folder.resolve("trust.json"), api.trustFile());
    int upstream = Ports.claim();
    toClose.accept(router(folder, upstream));
    int port = Ports.claim();
    ChildProcess proxy =
        ChildProcess.java(
            folder,
            Main.class.getName(),
            "serve",
            "--trust=trust.json",
            "--store=jdbc:sqlite:permits.db",
            "--port=" + port,
            "--upstream=http://127.0.0.1:" + upstream);
    toClose.accept(proxy);
    proxy.awaitOutput("listening");
    return port;
  }
}
