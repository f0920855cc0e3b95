package dev.boundpermit.system;

import dev.boundpermit.fixtures.MySqlServer;

class MySqlStoreWithConnectorJTest extends MySqlStoreTests {
  @Override
  String url(MySqlServer server) {
    return server.url().replace("jdbc:mariadb:", "jdbc:mysql:")
        + "&characterEncoding=latin1&jdbcCompliantTruncation=false";
  }
}
