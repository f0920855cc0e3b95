package dev.boundpermit.studiotests;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a browser, and a Studio of its own in this process. */
@NeedsChromium
abstract class BrowserFixture {
  @RegisterExtension final Chromium chromium = new Chromium();

  Path folder;
  LocalStudio studio;
  Shop shop;

  @BeforeEach
  void start(@TempDir Path temporary) throws Exception {
    folder = temporary;
    studio = new LocalStudio(folder);
    shop = studio.shop;
  }

  @AfterEach
  void stop() {
    chromium.closeTabs();
    studio.close();
  }

  /** Returns a tab on a page, in which someone is signed in. */
  Tab tab(String name, String path) {
    return chromium.tab(studio.url).open(path).signIn(shop.keyOf(name));
  }
}
