package dev.boundpermit.studiotests;

import dev.boundpermit.fixtures.ChildProcess;
import dev.boundpermit.fixtures.Ports;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** One Studio on SQLite, which is killed and started again in the middle of each job. */
class JobsOnSqliteTest extends JobsContract {
  private int port;
  private ChildProcess studio;

  @BeforeAll
  void start(@TempDir Path folder) throws IOException {
    Shop shop = new Shop(builder -> builder.sqlite(folder.resolve("decider.db")));
    deployment = new Deployment(folder, shop, "decider.db");
    port = Ports.claim();
    url = "http://127.0.0.1:" + port;
    studio = deployment.studio(port).awaitOutput(url);
  }

  @Override
  void changeProcess() throws IOException {
    studio.close();
    studio = deployment.studio(port).awaitOutput(url);
  }

  @AfterAll
  void stop() {
    deployment.close();
  }
}
