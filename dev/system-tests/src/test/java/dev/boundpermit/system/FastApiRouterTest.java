package dev.boundpermit.system;

import dev.boundpermit.fixtures.ChildProcess;
import java.io.IOException;
import java.nio.file.Path;
import net.jqwik.api.Tag;

@Tag("once")
@NeedsVariable("ONEDOOR_PYTHON")
class FastApiRouterTest extends ProxiedRouterAgreement {
  @Override
  ChildProcess router(Path folder, int port) throws IOException {
    return ChildProcess.start(
            folder, System.getenv("ONEDOOR_PYTHON"), script("fast_api.py"), "operations.json", port)
        .awaitOutput("Uvicorn running");
  }
}
