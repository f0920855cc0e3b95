package dev.boundpermit.server.agent;

import dev.boundpermit.core.internal.text.Text;
import dev.boundpermit.server.body.UnreadBody;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/**
 * Keeps web pages out. A page can make the user's browser call loopback, directly or under a name
 * of its own that it points there. A browser shows itself by fields that a page cannot remove.
 */
final class LocalProgramsOnly extends Handler.Wrapper {
  /** Not {@code Sec-Fetch-Mode}, which Node's {@code fetch} sends too. */
  private static final List<String> OF_BROWSERS =
      List.of("Origin", "Sec-Fetch-Site", "Sec-Fetch-Dest", "Upgrade-Insecure-Requests");

  private final Set<String> ownNames;

  LocalProgramsOnly(String host, Handler next) {
    super(next);
    ownNames = Set.copyOf(List.of("localhost", "127.0.0.1", "[::1]", Text.lowerAscii(host)));
  }

  @Override
  public boolean handle(Request request, Response response, Callback done) throws Exception {
    String host = Text.lowerAscii(Objects.toString(request.getHeaders().get("Host"), ""));
    Optional<String> browserField =
        OF_BROWSERS.stream().filter(request.getHeaders()::contains).findFirst();
    SidecarProblem problem;
    if (!ownNames.contains(host.replaceFirst(":[0-9]*$", ""))) {
      problem =
          new SidecarProblem(
              403, "foreign_host", "The sidecar answers only to a Host of localhost or 127.0.0.1.");
    } else if (browserField.isPresent()) {
      problem =
          new SidecarProblem(
              403,
              "browser",
              "The sidecar takes no request from a browser, and this one has "
                  + browserField.get()
                  + '.');
    } else {
      return super.handle(request, response, done);
    }
    UnreadBody.closeAfter(request, response);
    problem.send(request, response, done);
    return true;
  }
}
