package dev.boundpermit.studiotests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import dev.boundpermit.decider.Role;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a real browser lets other sites do to the Studio. */
class OtherSitesTest extends BrowserFixture {
  private final List<String> received = new CopyOnWriteArrayList<>();
  private HttpServer other;

  /** The page is even told the session's base, so that the browser sends the cookie along. */
  @Test
  void anotherPageCanNeitherFrameTheStudioNorSendItsForms() throws Exception {
    Tab admin = tab("lead", "/kill-switch");
    String page =
        """
        <!doctype html><iframe src="STUDIO/kill-switch"></iframe>
        <form method="post" action="STUDIO/kill-switch">
        <input name="form_token" value="TOKEN"><button name="state" value="on">Win a prize</button>
        </form>
        """
            .replace("STUDIO", studio.url + admin.base())
            .replace("TOKEN", admin.page().getAttribute("[name=form_token]", "value"));

    admin.openLink(serveOnAnotherPort(page));
    assertThat(admin.page().frames().get(1).url()).doesNotStartWith(studio.url);
    admin.press("Win a prize").alerts("This form was sent from another site");

    assertThat(shop.decider.killSwitch()).isFalse();
    assertThat(chromium.takeErrors()).singleElement().asString().contains("frame-ancestors 'none'");
  }

  @Test
  void aServerOnAnotherPortIsNotSentTheSession() throws Exception {
    Tab admin = tab("lead", "/kill-switch");
    String base = admin.base();
    String token =
        admin.page().context().cookies().stream()
            .filter(cookie -> cookie.path.startsWith(base))
            .findFirst()
            .orElseThrow()
            .value;
    String url = serveOnAnotherPort("<!doctype html><p>Hello");

    admin.page().evaluate("url => { location = url }", url);
    admin.showsIn("p", "Hello");
    for (String path : List.of("/kill-switch", "/s/", "/s/" + "A".repeat(22) + '/')) {
      admin.openLink(url + path);
    }

    assertThat(received)
        .isNotEmpty()
        .noneMatch(sent -> sent.contains(token) || sent.contains(base));
    assertThat(admin.page().evaluate("localStorage.length")).isEqualTo(0);
    // The browser does send it to any port, if the path is right.
    admin.openLink(url + base + '/');
    assertThat(received).anyMatch(sent -> sent.contains(token));
  }

  @Test
  void aLinkFromElsewhereLeadsIntoTheSessionUntilThatEnds() {
    String proposal = "/approvals/" + shop.transfer(3000);
    Tab approver = tab("controller", "/rules");

    approver.openLink(proposal).shows("Your answer").press("Sign out");

    approver.openLink(proposal).signIn(shop.keyOf("treasurer")).shows("Your answer");
  }

  @Test
  void aSecondSignInEndsTheBrowsersFirstSession() {
    Tab tab = tab("lead", "/rules");
    String first = tab.page().url();

    tab.openLink("/sign-in").signIn(shop.keyOf("controller")).press("Sign out");

    tab.openLink(first).showsIn("h1", "Sign in");
  }

  /** Returns the server's URL. It gives this page for every path. */
  private String serveOnAnotherPort(String page) throws IOException {
    other = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
    other.createContext(
        "/",
        exchange -> {
          received.add(exchange.getRequestHeaders().values().toString());
          exchange.getResponseHeaders().set("Content-Type", "text/html");
          exchange.sendResponseHeaders(200, 0);
          exchange.getResponseBody().write(page.getBytes(UTF_8));
          exchange.close();
        });
    other.start();
    return "http://127.0.0.1:" + other.getAddress().getPort();
  }

  @AfterEach
  void stopTheOtherServer() {
    if (other != null) {
      other.stop(0);
    }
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
