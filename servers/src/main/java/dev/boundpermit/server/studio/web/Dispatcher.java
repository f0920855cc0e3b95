package dev.boundpermit.server.studio.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.decider.DeciderException;
import dev.boundpermit.decider.Principal;
import dev.boundpermit.decider.Role;
import dev.boundpermit.server.log.RequestLogEntry;
import dev.boundpermit.server.studio.store.StoreException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.jspecify.annotations.Nullable;

/**
 * Takes each request past the guards to its route. A path with no route is not served, and a route
 * is used only by the roles that it names.
 */
public final class Dispatcher extends Handler.Abstract {
  private static final System.Logger LOG = System.getLogger("dev.boundpermit");
  private static final Pattern NUMBER = Pattern.compile("(?<=/)[0-9]{1,18}(?=/|$)");
  private static final String TOKEN = "form_token";
  private static final String HTML = "text/html; charset=utf-8";

  /** A form is shown again at several times its size, and anyone can send one. */
  private static final int MOST_ANONYMOUS_BYTES = 256 * 1024;

  private static final Map<String, String> ON_EVERY_REPLY =
      Map.of(
          "Content-Security-Policy",
          "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
          "X-Frame-Options",
          "DENY",
          "X-Content-Type-Options",
          "nosniff",
          "Referrer-Policy",
          "same-origin",
          "Cross-Origin-Opener-Policy",
          "same-origin",
          "Cross-Origin-Resource-Policy",
          "same-origin",
          "Cache-Control",
          "no-store");

  private final Map<String, Route> routes;
  private final Site site;
  private final Frame frame;
  private final Function<Map<String, String>, Optional<Session>> sessions;

  /**
   * @param sessions finds the session that a request's cookies stand for
   */
  public Dispatcher(
      List<Route> routes,
      Site site,
      Frame frame,
      Function<Map<String, String>, Optional<Session>> sessions) {
    this.routes =
        routes.stream()
            .collect(
                Collectors.toMap(route -> route.method() + ' ' + route.path(), route -> route));
    this.site = site;
    this.frame = frame;
    this.sessions = sessions;
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws IOException {
    ON_EVERY_REPLY.forEach(response.getHeaders()::put);
    if (site.isSecure()) {
      response.getHeaders().put("Strict-Transport-Security", "max-age=31536000");
    }
    String body = new Exchange(request, response).answer();
    response.write(true, ByteBuffer.wrap(body.getBytes(UTF_8)), done);
    return true;
  }

  /** One request, with what has been learned of it so far. */
  private final class Exchange {
    private final Request request;
    private final Response response;
    private final boolean isPost;
    private FormBody form = FormBody.EMPTY;
    private @Nullable Session session;

    Exchange(Request request, Response response) {
      this.request = request;
      this.response = response;
      isPost = request.getMethod().equals("POST");
    }

    String answer() throws IOException {
      try {
        return written(routed());
      } catch (Problem e) {
        String message = String.valueOf(e.getMessage());
        return written(
            isPost && e.keepsForm() ? unsent(e.status(), message) : failure(e.status(), message));
      } catch (FormatException e) {
        return written(failure(400, Problem.sentence(e.getMessage())));
      } catch (DeciderException e) {
        return written(
            failure(
                Problem.statusOf(e),
                e.kind() == DeciderException.Kind.UNAVAILABLE
                    ? logged(e)
                    : Problem.sentence(e.getMessage())));
      } catch (RuntimeException e) {
        return written(failure(e instanceof StoreException ? 503 : 500, logged(e)));
      }
    }

    /** The cause may name a file or a server, so only the log gets it. */
    private String logged(RuntimeException failure) {
      LOG.log(System.Logger.Level.ERROR, "a page failed", failure);
      return "The Studio could not finish this, and its log says why. Try again in a moment.";
    }

    private Reply routed() throws IOException {
      if (!site.isOwnHost(Objects.toString(request.getHeaders().get(HttpHeader.HOST), ""))) {
        throw new Problem(
            403,
            "The Studio does not answer under this name. Its operator sets its address with --public-url.");
      } else if (isPost && site.isFromOtherSite(request.getHeaders())) {
        throw new Problem(403, "This form was sent from another site, so nothing was done.");
      }
      Map<String, String> cookies = new HashMap<>();
      // A browser sends the cookie with the longest path first, which is the session's own.
      Request.getCookies(request)
          .forEach(cookie -> cookies.putIfAbsent(cookie.getName(), cookie.getValue()));
      String path = Objects.toString(request.getHttpURI().getPath(), "");
      Matcher id = NUMBER.matcher(path);
      Route route =
          routes.get(request.getMethod().replace("HEAD", "GET") + ' ' + id.replaceFirst("{id}"));
      // A small form is read first, so that it is kept even if the database then fails.
      boolean isSmall = Request.getContentBytesRead(request) <= MOST_ANONYMOUS_BYTES;
      if (route != null && isSmall) {
        form = readForm();
      }
      if (route == null || route.roles() != null) {
        session = sessions.apply(cookies).orElse(null);
      }
      if (route == null) {
        throw new Problem(404, "There is no such page.");
      } else if (!isSmall && session == null) {
        throw new Problem(
            401,
            "You are not signed in, so nothing was done. Sign in in another tab, and send it again from there.");
      } else if (!isSmall) {
        form = readForm();
      }
      RequestLogEntry.of(request).route(route.path());
      Reply refusal = route.roles() == null ? null : refusal(route.roles());
      return refusal != null
          ? refusal
          : route
              .handler()
              .apply(
                  new Visit(
                      id.find(0) ? Long.parseLong(id.group()) : 0,
                      form.values(),
                      form.upload(),
                      cookies,
                      site.client(request),
                      session));
    }

    private FormBody readForm() throws IOException {
      return isPost
          ? FormBody.read(request)
          : new FormBody(
              FormBody.pairs(Objects.toString(request.getHttpURI().getQuery(), "")), null);
    }

    private @Nullable Reply refusal(Set<Role> roles) {
      if (session == null) {
        return isPost
            ? unsent(401, "You are not signed in, so nothing was done.")
            : Reply.redirect(
                Visit.link("/sign-in", Map.of("next", request.getHttpURI().getPathQuery())));
      }
      Principal person = session.principal();
      RequestLogEntry.of(request).caller(person.name());
      if (!roles.contains(person.role())) {
        throw new Problem(
            403, "You are signed in as " + person.name() + ", and your role does not allow this.");
      }
      boolean hasToken =
          MessageDigest.isEqual(
              session.formToken().getBytes(UTF_8),
              form.values().getOrDefault(TOKEN, "").getBytes(UTF_8));
      return !isPost || hasToken
          ? null
          : unsent(403, "This form is not from your current sign-in, so nothing was done.");
    }

    private Reply failure(int status, String message) {
      boolean keepsForm = isPost && form.values().containsKey(TOKEN) && status >= 500;
      return keepsForm
          ? unsent(status, message)
          : Reply.page("", status == 404 ? "Not found" : "That did not work", "problem")
              .withProblem(status, message);
    }

    /** Shows what was typed, in a form that sends it again. */
    private Reply unsent(int status, String message) {
      List<Field> fields =
          form.values().keySet().stream()
              .filter(
                  name -> !name.equals(TOKEN) && !form.values().getOrDefault(name, "").isEmpty())
              .map(name -> Field.of("textarea", name, name, form.values()))
              .toList();
      return Reply.page(
              "",
              "Not sent",
              "unsent",
              "path",
              request.getHttpURI().getPath(),
              "fields",
              fields,
              "hadFile",
              form.upload() != null)
          .withProblem(status, message);
    }

    private String written(Reply reply) {
      if (reply instanceof Reply.Redirect redirect) {
        response.setStatus(303);
        response
            .getHeaders()
            .put(
                HttpHeader.LOCATION, (session == null ? "" : session.base()) + redirect.location());
        redirect
            .cookies()
            .forEach(cookie -> response.getHeaders().add(HttpHeader.SET_COOKIE, cookie));
        return "";
      } else if (reply instanceof Reply.Document document) {
        document.fields().forEach(response.getHeaders()::put);
        return document.text();
      }
      response.getHeaders().put(HttpHeader.CONTENT_TYPE, HTML);
      if (reply instanceof Reply.Page page) {
        response.setStatus(page.status());
        return frame.render(
            page, session, isPost ? "" : form.values().getOrDefault(Notice.PARAMETER, ""));
      }
      return frame.render((Reply.Fragment) reply, session);
    }
  }
}
