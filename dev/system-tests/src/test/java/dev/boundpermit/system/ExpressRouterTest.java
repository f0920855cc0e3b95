package dev.boundpermit.system;

import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import net.jqwik.api.Tag;

@Tag("once")
@NeedsVariable("EXPRESS_MODULES")
class ExpressRouterTest extends ProxiedRouterAgreement {
  @Override
  ChildProcess router(Path folder, int port) throws IOException {
    return ChildProcess.start(
            folder,
            "env",
            "NODE_PATH=" + System.getenv("EXPRESS_MODULES"),
            "node",
            script("express.cjs"),
            "operations.json",
            port)
        .awaitOutput("listening");
  }
}
