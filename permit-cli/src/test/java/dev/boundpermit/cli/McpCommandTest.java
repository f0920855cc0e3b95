package dev.boundpermit.cli;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class McpCommandTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          mcp -- server                                                        | --decider is missing
          mcp --decider http://127.0.0.1:1 -- server                           | PERMIT_DECIDE_KEY
          mcp --decider http://127.0.0.1:1 --wait -1 -- server                 | --wait is from 0
          mcp --max-sessions 1 -- server                                       | need --port
          mcp --port 0 --allow-host tools.example -- server                    | PERMIT_MCP_KEY
          mcp --port 0 --host 0.0.0.0 -- server                                | PERMIT_MCP_KEY
          mcp policies                                                         | name the server
          mcp policies --upstream http://127.0.0.1:1 -- server                 | name the server
          mcp policies --upstream ftp://127.0.0.1:1                            | --upstream is a URL
          mcp policies -- ./no-such-server                                     | could not be started
          mcp policies --upstream http://127.0.0.1:1 --upstream-header A=PERMIT_DECIDE_KEY | must not start with PERMIT_
          """)
  void aWrongCallNamesItsCause(String arguments, String cause) {
    Run.of((Object[]) arguments.split(" ")).complains(cause);
  }
}
