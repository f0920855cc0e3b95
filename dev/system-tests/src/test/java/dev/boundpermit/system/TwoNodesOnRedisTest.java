package dev.boundpermit.system;

import dev.boundpermit.fixtures.RedisServer;
import dev.boundpermit.fixtures.StoreServer;
import java.io.IOException;

class TwoNodesOnRedisTest extends TwoNodes {
  @Override
  StoreServer startServer() throws IOException {
    return RedisServer.started();
  }
}
