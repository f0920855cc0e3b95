package dev.boundpermit.server.studio.signin;

import static dev.boundpermit.core.internal.text.Text.quote;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.jws.Base64Url;
import dev.boundpermit.decider.Decider;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.server.studio.web.Field;
import dev.boundpermit.server.studio.web.Problem;
import dev.boundpermit.server.studio.web.Reply;
import dev.boundpermit.server.studio.web.Route;
import dev.boundpermit.server.studio.web.Site;
import dev.boundpermit.server.studio.web.Visit;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Signing in and out. */
public final class SignInRoutes {
  private static final String CALLBACK = "/oidc/callback";
  private static final String FLOW_COOKIE = "sign-in";
  private static final Duration FLOW_LIFETIME = Duration.ofMinutes(10);

  /** A path of this site. Another slash or a backslash at its start would name another site. */
  private static final Pattern OWN_PATH = Pattern.compile("/[a-z][\\w/?=&%+.*-]{0,500}");

  private record OpenId(OpenIdProvider provider, ClaimedPrincipal people) {}

  private final Decider decider;
  private final Sessions sessions;
  private final Site site;
  private final FailedSignIns failures;
  private final @Nullable OpenId openId;

  public SignInRoutes(
      Decider decider,
      Sessions sessions,
      Site site,
      @Nullable OpenIdSettings settings,
      Clock clock) {
    this.decider = decider;
    this.sessions = sessions;
    this.site = site;
    failures = new FailedSignIns(clock);
    openId =
        settings == null
            ? null
            : new OpenId(
                new OpenIdProvider(settings, site.url() + CALLBACK),
                new ClaimedPrincipal(decider, settings));
  }

  public List<Route> routes() {
    List<Route> routes =
        new ArrayList<>(
            List.of(
                Route.open("GET", "/sign-in", visit -> form(visit, "")),
                Route.open("POST", "/sign-in", this::withKey),
                Route.post(
                    "/sign-out",
                    Route.PEOPLE,
                    visit ->
                        new Reply.Redirect(
                            "/sign-in?done=signed_out", List.of(sessions.end(visit.cookies()))))));
    OpenId flow = openId;
    if (flow != null) {
      routes.add(Route.open("GET", "/oidc/start", visit -> start(flow, visit)));
      routes.add(Route.open("GET", CALLBACK, visit -> finish(flow, visit)));
    }
    return routes;
  }

  /** The key is the one thing typed that a page never shows again. */
  private Reply.Page form(Visit visit, String error) {
    return Reply.page(
        "",
        "Sign in",
        "sign-in",
        "next",
        next(visit.value("next")),
        "provider",
        openId == null
            ? null
            : Visit.link("/oidc/start", Map.of("next", next(visit.value("next")))),
        "key",
        Field.of("password", "key", "Your key", Map.of())
            .hint("It starts with bpk_. An admin gave it to you.")
            .errors(Map.of("key", error)));
  }

  private Reply withKey(Visit visit) {
    if (!failures.admits(visit.client())) {
      return form(
              visit, "Too many wrong keys came from your address. Wait a minute, and try again.")
          .withProblem(429, "You are not signed in.");
    }
    Principal person =
        decider
            .principals()
            .authenticate(visit.typed("key").replaceAll("[\\s\\p{Z}\\p{Cf}]", ""))
            .orElse(null);
    if (person == null) {
      return form(visit, "This is not the key of any principal, or it has been replaced.")
          .withProblem(401, "You are not signed in.");
    } else if (!Route.PEOPLE.contains(person.role())) {
      return form(visit, "This is an agent's key. Only people can sign in.")
          .withProblem(403, "You are not signed in.");
    }
    failures.succeeded(visit.client());
    return sessions.begin(visit, person, next(visit.value("next")));
  }

  /**
   * The state, the nonce and the verifier all come from one secret, which only this browser has.
   */
  private Reply start(OpenId flow, Visit visit) {
    String secret =
        Sessions.randomText() + '.' + Base64Url.encode(next(visit.value("next")).getBytes(UTF_8));
    try {
      return new Reply.Redirect(
          flow.provider()
              .authorizationUrl(
                  sessions.mac("state", secret),
                  sessions.mac("nonce", secret),
                  sessions.mac("verifier", secret)),
          List.of(site.cookie(FLOW_COOKIE, secret, "", FLOW_LIFETIME)));
    } catch (IOException | IllegalArgumentException e) {
      return providerFailed(visit, e);
    }
  }

  private Reply finish(OpenId flow, Visit visit) {
    String secret = visit.cookies().getOrDefault(site.cookieName(FLOW_COOKIE), "");
    if (secret.isEmpty()
        || !Sessions.areEqual(visit.value("state"), sessions.mac("state", secret))) {
      return form(visit, "")
          .withProblem(
              403,
              "This sign-in was not started in this browser, or took too long. Start it again at "
                  + site.url()
                  + '.');
    } else if (visit.value("code").isEmpty()) {
      return form(visit, "")
          .withProblem(
              403,
              "Your provider did not sign you in. It says " + quote(visit.value("error")) + '.');
    }
    Map<String, Object> claims;
    try {
      claims =
          flow.provider()
              .claims(
                  visit.value("code"),
                  sessions.mac("nonce", secret),
                  sessions.mac("verifier", secret));
    } catch (IOException | IllegalArgumentException e) {
      return providerFailed(visit, e);
    }
    try {
      return sessions.begin(
          visit,
          flow.people().of(claims),
          next(new String(Base64Url.decode(secret.substring(secret.indexOf('.') + 1)), UTF_8)),
          site.cookie(FLOW_COOKIE, "", "", Duration.ZERO));
    } catch (Problem e) {
      return form(visit, "").withProblem(e.status(), String.valueOf(e.getMessage()));
    }
  }

  private Reply providerFailed(Visit visit, Exception cause) {
    return form(visit, "")
        .withProblem(502, "Your provider could not be used: " + cause.getMessage() + '.');
  }

  private static String next(String wanted) {
    return OWN_PATH.matcher(wanted).matches() ? wanted : "/";
  }
}
