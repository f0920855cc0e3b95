package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.boundpermit.fixtures.NeedsServers;
import dev.boundpermit.fixtures.PostgresServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/**
 * Holds a backtest in the middle of a read. That needs PostgreSQL, whose readers do not take turns.
 */
@NeedsChromium
@NeedsServers
class BacktestTest {
  @RegisterExtension final Chromium chromium = new Chromium();

  private final HikariDataSource pool = new HikariDataSource();
  private PostgresServer postgres;
  private LocalStudio studio;
  private Shop shop;

  @BeforeEach
  void start(@TempDir Path folder) throws Exception {
    postgres = PostgresServer.started();
    pool.setJdbcUrl(postgres.url());
    studio = new LocalStudio(folder, null, null, builder -> builder.postgres(pool));
    shop = studio.shop;
  }

  @AfterEach
  void stop() throws IOException {
    chromium.closeTabs();
    studio.close();
    pool.close();
    postgres.close();
  }

  @Test
  void aBacktestShowsItsProgressHoldsUpNoDecisionAndCanBeCancelled() throws Exception {
    long paid = shop.transfer(900);
    long draft = studio.newDraft(Shop.withThreshold(500));
    CompletableFuture<Thread> backtest = new CompletableFuture<>();
    CompletableFuture<Void> mayGoOn = new CompletableFuture<>();
    studio.onReadingTheClock(
        () -> {
          if (Thread.currentThread().getName().contains("backtest")) {
            backtest.complete(Thread.currentThread());
            mayGoOn.join();
          }
        });
    Tab admin =
        chromium.tab(studio.url).open("/drafts/" + draft + "/backtest").signIn(shop.keyOf("lead"));
    try {
      admin.press("Run a backtest").shows("0 of " + paid + " rows").counts("progress", 1);
      PageChecks.check(admin);
      Thread held = backtest.get(1, TimeUnit.MINUTES);
      assertThat(shop.transfer(10)).isEqualTo(paid + 1);

      admin.press("Cancel").counts("progress", 0);
      mayGoOn.complete(null);
      held.join();
    } finally {
      mayGoOn.complete(null);
    }
    admin.reload().lacks("would change").lacks("did not finish");

    admin.press("Run a backtest").shows("would change").counts("tbody tr", 1);
    admin.follow("Editor").fill("yaml", Shop.withThreshold(5)).press("Save");
    admin.follow("Backtest").shows("The draft has changed since this backtest");
    admin.follow("Review and ratify").shows("Nobody has run one on the draft as it is now.");
  }
}
