package dev.boundpermit.system;

import dev.boundpermit.fixtures.MySqlServer;

class MySqlStoreWithMariaDbDriverTest extends MySqlStoreTests {
  @Override
  String url(MySqlServer server) {
    return server.url() + "&useAffectedRows=true";
  }
}
