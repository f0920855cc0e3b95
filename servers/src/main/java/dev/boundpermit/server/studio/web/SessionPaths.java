package dev.boundpermit.server.studio.web;

import dev.boundpermit.server.jetty.ServerSettings;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Takes a session's base off the front of each path, so that the routes do not see it.
 *
 * <p>A browser sends a host's cookies to all its ports, and any program can listen on loopback. So
 * there, a session's pages lie under a secret path, its base, and its cookie is limited to that
 * path. A server on another port cannot name the base, and so is never sent the cookie.
 */
public final class SessionPaths extends Handler.Wrapper {
  private static final int SECRET_CHARACTERS = 22;
  private static final Pattern BASE = Pattern.compile("/s/[\\w-]{" + SECRET_CHARACTERS + '}');

  /** Also matches what is left of a base in a mistyped address. No route has so long a word. */
  private static final Pattern LIKE_A_BASE = Pattern.compile("/[sS]/[\\w-]*|[\\w-]{16,}");

  public SessionPaths(Handler handler) {
    super(handler);
  }

  /** Returns the base for a secret in base64url. */
  static String base(String secret) {
    return "/s/" + secret.substring(0, SECRET_CHARACTERS);
  }

  /** Keeps bases out of the request log, also for requests that never reach a handler. */
  public static ServerSettings hiddenFromTheLog(ServerSettings server) {
    return new ServerSettings(
        server.address(),
        server.tls(),
        request -> server.requests().accept(request.withoutInPath(LIKE_A_BASE)),
        server.meters());
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws Exception {
    String whole = Objects.toString(request.getHttpURI().getPath(), "");
    Matcher base = BASE.matcher(whole);
    if (!base.lookingAt() || !(whole + '/').startsWith("/", base.end())) {
      return super.handle(request, response, done);
    }
    String path = base.end() == whole.length() ? "/" : whole.substring(base.end());
    return super.handle(
        Request.serveAs(request, HttpURI.build(request.getHttpURI()).path(path).asImmutable()),
        response,
        done);
  }
}
