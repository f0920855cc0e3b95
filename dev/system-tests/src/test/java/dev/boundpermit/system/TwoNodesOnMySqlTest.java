package dev.boundpermit.system;

import dev.boundpermit.fixtures.MySqlServer;
import dev.boundpermit.fixtures.StoreServer;
import java.io.IOException;
import java.sql.SQLException;

class TwoNodesOnMySqlTest extends TwoNodes {
  @Override
  StoreServer startServer() throws IOException, SQLException {
    return MySqlServer.started();
  }
}
