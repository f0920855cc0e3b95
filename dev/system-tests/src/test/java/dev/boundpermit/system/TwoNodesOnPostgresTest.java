package dev.boundpermit.system;

import dev.boundpermit.fixtures.PostgresServer;
import dev.boundpermit.fixtures.StoreServer;
import java.io.IOException;

class TwoNodesOnPostgresTest extends TwoNodes {
  @Override
  StoreServer startServer() throws IOException {
    return PostgresServer.started();
  }
}
