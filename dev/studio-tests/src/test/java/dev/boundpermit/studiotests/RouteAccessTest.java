package dev.boundpermit.studiotests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.boundpermit.fixtures.Reply;
import dev.boundpermit.server.studio.web.Visit;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Every route, against every role, against no session, and against forged requests. */
class RouteAccessTest {
  private static final String ANYONE = "anyone";
  private static final Map<String, String> PEOPLE =
      Map.of("approve", "controller", "audit", "auditor", "admin", "lead");

  /** Who may use each route. It is written by hand, so that a new route needs a decision here. */
  private static final String TABLE =
      """
      GET /studio.css                  anyone
      GET /studio.js                   anyone
      GET /icon.svg                    anyone
      GET /sign-in                     anyone
      POST /sign-in                    anyone
      GET /oidc/start                  anyone
      GET /oidc/callback               anyone
      POST /sign-out                   approve audit admin
      GET /                            approve audit admin
      GET /status                      approve audit admin
      GET /kill-switch                 approve audit admin
      POST /kill-switch                              admin
      GET /approvals                   approve audit admin
      GET /approvals/{id}              approve audit admin
      POST /approvals/{id}             approve       admin
      GET /rules                       approve audit admin
      GET /overview                            audit admin
      GET /budgets                             audit admin
      GET /unreported                          audit admin
      GET /decisions                           audit admin
      GET /decisions/{id}                      audit admin
      GET /decisions/{id}/receipt              audit admin
      GET /decisions/{id}/evidence             audit admin
      POST /decisions/{id}/release                   admin
      GET /drafts                              audit admin
      POST /drafts                                   admin
      GET /drafts/{id}                         audit admin
      POST /drafts/{id}                              admin
      POST /drafts/{id}/check                        admin
      GET /drafts/{id}/file                    audit admin
      POST /drafts/{id}/delete                       admin
      GET /drafts/{id}/rules                   audit admin
      GET /drafts/{id}/rule                          admin
      POST /drafts/{id}/rule                         admin
      POST /drafts/{id}/rule/remove                  admin
      GET /drafts/{id}/try                     audit admin
      POST /drafts/{id}/try                    audit admin
      GET /drafts/{id}/backtest                audit admin
      POST /drafts/{id}/backtest                     admin
      GET /drafts/{id}/ratify                  audit admin
      POST /drafts/{id}/ratify                       admin
      POST /drafts/{id}/merge                        admin
      GET /versions                            audit admin
      GET /versions/{id}                       audit admin
      GET /versions/{id}/verify                audit admin
      GET /versions/{id}/receipt               audit admin
      GET /versions/{id}/snapshot              audit admin
      GET /principals                          audit admin
      POST /principals                               admin
      GET /principal                                 admin
      POST /principal                                admin
      """;

  private static final Map<String, String> ALLOWED =
      TABLE
          .lines()
          .map(line -> line.split(" {2,}", 2))
          .collect(Collectors.toMap(cells -> cells[0], cells -> cells[1]));

  private static Provider provider;
  private static LocalStudio studio;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    provider = new Provider();
    studio = new LocalStudio(folder, null, provider.settings());
  }

  @AfterAll
  static void stop() {
    studio.close();
    provider.close();
  }

  static Stream<String> routes() {
    return studio.server.routes().stream().map(route -> route.method() + ' ' + route.path());
  }

  static Stream<String> closedRoutes() {
    return routes().filter(route -> !ANYONE.equals(ALLOWED.get(route)));
  }

  static Stream<String> forms() {
    return routes().filter(route -> route.startsWith("POST"));
  }

  @Test
  void theTableListsEveryRoute() {
    assertThat(routes()).containsExactlyInAnyOrderElementsOf(ALLOWED.keySet());
  }

  @ParameterizedTest
  @MethodSource("closedRoutes")
  void onlyTheListedRolesMayUseARoute(String route) throws Exception {
    for (Map.Entry<String, String> person : PEOPLE.entrySet()) {
      HttpVisitor visitor = studio.visitor(person.getValue());
      ValidRequest request = ValidRequest.to(route, studio);
      List<Object> before = studio.state();

      Reply reply = request.sendAs(visitor);

      if (ALLOWED.get(route).contains(person.getKey())) {
        assertThat(reply.status()).as("%s gets %s", person, reply.body()).isIn(200, 303);
        assertThat(HttpVisitor.target(reply)).doesNotStartWith("/sign-in?next");
      } else {
        assertThat(reply.status()).as("%s", person).isEqualTo(403);
        assertThat(reply.body()).contains("does not allow this");
        assertThat(studio.state()).isEqualTo(before);
      }
    }
  }

  @ParameterizedTest
  @MethodSource("closedRoutes")
  void noKeyStandsInForASession(String route) throws Exception {
    String cookie = studio.visitor("lead").sessionCookie();
    ValidRequest request = ValidRequest.to(route, studio);
    List<Object> before = studio.state();

    for (String key : List.of("", studio.shop.keyOf(Shop.AGENT), studio.shop.keyOf("lead"))) {
      HttpVisitor visitor = new HttpVisitor(studio.port);
      if (!key.isEmpty()) {
        visitor.fields.put("Authorization", "Bearer " + key);
        visitor.cookies.put(cookie, key);
      }
      Reply reply = request.sendAs(visitor);

      if (request.method().equals("GET")) {
        assertThat(reply.field("Location")).startsWith("/sign-in?next=");
        assertThat(reply.body()).isEmpty();
      } else {
        assertThat(reply.status()).isEqualTo(401);
      }
    }
    assertThat(studio.state()).isEqualTo(before);
  }

  @ParameterizedTest
  @MethodSource("forms")
  void aForgedFormDoesNothing(String route) throws Exception {
    HttpVisitor admin = studio.visitor("lead");
    String token = admin.formToken();
    String tokenOfOtherSession = studio.visitor("lead").formToken();
    ValidRequest request = ValidRequest.to(route, studio);
    List<Object> before = studio.state();

    for (Map.Entry<String, String> field :
        List.of(
            Map.entry("Origin", "https://other.example"),
            Map.entry("Origin", "http://127.0.0.1:" + (studio.port + 1)),
            Map.entry("Origin", studio.url + ".other.example"),
            Map.entry("Origin", "null"),
            Map.entry("Sec-Fetch-Site", "cross-site"),
            Map.entry("Sec-Fetch-Site", "same-site"))) {
      HttpVisitor forger = admin.copy();
      forger.fields.put(field.getKey(), field.getValue());
      Reply reply = forger.post(request.target(), request.form(), token);
      assertThat(reply.status()).as("%s", field).isEqualTo(403);
      assertThat(reply.body()).contains("sent from another site").doesNotContain(token);
    }
    if (!ALLOWED.get(route).equals(ANYONE)) {
      HttpVisitor oldBrowser = admin.copy();
      oldBrowser.fields.keySet().retainAll(List.of("Host"));
      for (String wrong : List.of("", token.substring(1), tokenOfOtherSession)) {
        assertThat(oldBrowser.post(request.target(), request.form(), wrong).status())
            .isEqualTo(403);
      }
      String query = "?form_token=" + token;
      assertThat(admin.send("POST", request.target() + query, request.form()).status())
          .isEqualTo(403);
    }

    assertThat(studio.state()).isEqualTo(before);
    assertThat(request.sendAs(admin).status()).isIn(200, 303);
  }

  @ParameterizedTest
  @MethodSource("forms")
  void aLinkCannotSendAForm(String route) throws Exception {
    HttpVisitor admin = studio.visitor("lead");
    ValidRequest request = ValidRequest.to(route, studio);
    Map<String, String> form = new HashMap<>(request.form());
    form.put("form_token", admin.formToken());
    List<Object> before = studio.state();

    assertThat(admin.get(Visit.link(request.target(), form)).status()).isIn(200, 404);
    assertThat(admin.send("PUT", request.target(), form).status()).isEqualTo(404);

    assertThat(studio.state()).isEqualTo(before);
  }

  @ParameterizedTest
  @MethodSource("routes")
  void aForeignHostIsRefusedAndEveryReplyHasThePolicy(String route) throws Exception {
    HttpVisitor admin = studio.visitor("lead");
    ValidRequest request = ValidRequest.to(route, studio);
    Map<String, String> form = new HashMap<>(request.form());
    form.put("form_token", admin.formToken());
    List<Object> before = studio.state();
    List<Reply> replies = new ArrayList<>();

    for (String host : List.of("other.example:" + studio.port, "127.0.0.1.other.example")) {
      HttpVisitor rebound = admin.copy();
      rebound.fields.putAll(Map.of("Host", host, "Origin", "http://" + host));
      replies.add(rebound.send(request.method(), request.target(), form));
    }
    assertThat(replies)
        .allSatisfy(
            reply -> {
              assertThat(reply.status()).isEqualTo(403);
              assertThat(reply.body())
                  .contains("does not answer under this name")
                  .doesNotContain("Signed in");
            });
    assertThat(studio.state()).isEqualTo(before);

    replies.add(request.sendAs(admin));
    replies.add(request.sendAs(new HttpVisitor(studio.port)));
    assertThat(replies).allSatisfy(RouteAccessTest::hasStrictFields);
  }

  private static void hasStrictFields(Reply reply) {
    assertThat(reply.field("Content-Security-Policy"))
        .contains("default-src 'none'", "frame-ancestors 'none'", "base-uri 'none'", "form-action")
        .matches("(?:[a-z-]+ '(?:none|self|sha256-[^']+)'(?:; |$))+");
    assertThat(reply.fields())
        .containsEntry("x-frame-options", "DENY")
        .containsEntry("x-content-type-options", "nosniff")
        .containsEntry("cache-control", "no-store")
        .doesNotContainKey("access-control-allow-origin");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/overview/",
        "/Overview",
        "/%6fverview",
        "/approvals/../overview",
        "/overview;a=b",
        "/decisions/%31",
        "/frame.html",
        "/store/studio-1.sql",
        "/drafts/1/1"
      })
  void anotherSpellingOfAPathIsNotServed(String path) throws Exception {
    assertThat(studio.visitor("controller").get(path).status()).isIn(400, 404);
  }
}
