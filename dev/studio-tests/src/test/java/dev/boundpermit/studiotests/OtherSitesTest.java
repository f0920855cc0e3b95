package dev.boundpermit.studiotests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.decider.Role;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a real browser lets other sites do to the Studio. */
class OtherSitesTest extends BrowserFixture {
  /** A page on another port of the same host gets the session's cookie sent along. */
  @Test
  void anotherPageCanNeitherFrameTheStudioNorSendItsForms() throws Exception {
    Tab admin = tab("lead", "/kill-switch");
    byte[] page =
        """
        <!doctype html><iframe src="STUDIO/kill-switch"></iframe>
        <form method="post" action="STUDIO/kill-switch">
        <input name="form_token" value="TOKEN"><button name="state" value="on">Win a prize</button>
        </form>
        """
            .replace("STUDIO", studio.url)
            .replace("TOKEN", admin.page().getAttribute("[name=form_token]", "value"))
            .getBytes(UTF_8);
    HttpServer other =
        HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, page.length);
          exchange.getResponseBody().write(page);
          exchange.close();
        });
    other.start();
    try {
      admin.open("http://127.0.0.1:" + other.getAddress().getPort());
      assertThat(admin.page().frames().get(1).url()).doesNotStartWith(studio.url);

      admin.press("Win a prize").alerts("This form was sent from another site");
    } finally {
      other.stop(0);
    }
    assertThat(shop.decider.killSwitch()).isFalse();
    assertThat(chromium.takeErrors()).singleElement().asString().contains("frame-ancestors 'none'");
  }

  @Test
  void markupThatGotIntoAPageCouldRunNoScript() {
    Tab admin = tab("lead", "/kill-switch");

    admin
        .page()
        .evaluate(
            "() => { document.querySelector('main').innerHTML = '<button onclick=\"this.remove()\">Run</button>' }");

    admin.press("Run").shows("Run");
    assertThat(chromium.takeErrors()).singleElement().asString().contains("script-src");
  }

  @Test
  void aProviderSignsAPersonInAndLeadsBackToTheProposal(@TempDir Path own) throws Exception {
    String person = "payables@shop.example";
    try (Provider provider = new Provider();
        LocalStudio withProvider = new LocalStudio(own, null, provider.settings())) {
      withProvider.shop.add(person, Role.APPROVE);
      long proposal = withProvider.shop.transfer(3000);
      provider.willClaim(Provider.claimsOf(person, "finance"));
      Tab tab = chromium.tab(withProvider.url).open("/approvals/" + proposal);
      PageChecks.check(tab);

      tab.follow("Sign in through your provider").press("Grant");

      assertThat(withProvider.shop.answers(proposal)).containsExactly(person + " grants");
      chromium.closeTabs();
    }
  }
}
