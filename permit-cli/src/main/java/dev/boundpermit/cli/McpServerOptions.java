package dev.boundpermit.cli;

import dev.boundpermit.core.internal.http.FetchUrls;
import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.server.mcp.upstream.McpServer;
import java.net.URI;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The arguments that name an MCP server: a command, or a URL. */
final class McpServerOptions {
  private static final int HIGHEST_LIMIT = 1024 * 1024 * 1024;

  @Option(
      names = "--upstream",
      paramLabel = "URL",
      description = "The URL of a server that speaks Streamable HTTP, in place of COMMAND.")
  private @Nullable URI upstream;

  @Option(
      names = "--upstream-header",
      paramLabel = "NAME=VARIABLE",
      description =
          "Send the server this header, with the value of this environment variable. May be repeated.")
  private Map<String, String> headers = new LinkedHashMap<>();

  @Option(
      names = "--max-response",
      paramLabel = "BYTES",
      description = "The largest message from the server. Default: 33554432.")
  private int maxResponse = 32 * 1024 * 1024;

  @Parameters(
      paramLabel = "COMMAND",
      description = "The command that starts the server, with its arguments. Put -- before it.")
  private List<String> command = new ArrayList<>();

  static int checkedSize(String option, int bytes) {
    if (bytes < 1 || bytes > HIGHEST_LIMIT) {
      throw new FormatException(option + " is from 1 to " + HIGHEST_LIMIT);
    }
    return bytes;
  }

  /** Returns the server, which is to be closed. It is not started or contacted yet. */
  McpServer open() {
    int maxBytes = checkedSize("--max-response", maxResponse);
    check();
    return upstream == null
        ? McpServer.startedBy(command, maxBytes)
        : McpServer.at(upstream, headerValues(upstream), maxBytes);
  }

  private void check() {
    if (command.isEmpty() == (upstream == null)) {
      throw new FormatException(
          "name the server in one way: by its command after --, or with --upstream");
    } else if (upstream == null && !headers.isEmpty()) {
      throw new FormatException("--upstream-header needs --upstream");
    } else if (upstream != null && !upstream.toString().matches("https?://[^/?#@]+([/?][^#]*)?")) {
      throw new FormatException(
          "--upstream is a URL such as http://127.0.0.1:3001/mcp, with no user and no fragment");
    }
  }

  private Map<String, String> headerValues(URI url) {
    Map<String, String> values = new LinkedHashMap<>();
    headers.forEach(
        (name, variable) -> {
          FetchUrls.secure("with --upstream-header, --upstream", url);
          // Neither is quoted, since a secret may have been put in its place.
          if (!name.matches("[\\w-]+") || !variable.matches("(?!(?i:PERMIT_))\\w+")) {
            throw new FormatException(
                "--upstream-header takes a header's name and a variable's name, which must not start with PERMIT_");
          }
          String value = System.getenv(variable);
          if (value == null || !value.strip().matches("[ -~]+")) {
            throw new FormatException(
                "the variable for the header " + name + " is not set, or is not one line of ASCII");
          }
          values.put(name, value.strip());
        });
    return values;
  }
}
