package dev.boundpermit.cli;

import dev.boundpermit.cli.mcp.McpPolicyFile;
import dev.boundpermit.server.mcp.upstream.McpServer;
import dev.boundpermit.server.mcp.upstream.ToolDiscovery;
import dev.boundpermit.server.mcp.upstream.ToolList;
import java.io.IOException;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
    name = "policies",
    description =
        "Prints a draft policy for each tool of an MCP server, with bounds from its schema and its definition pinned.")
final class McpPoliciesCommand implements Callable<Integer> {
  private final Terminal terminal;

  @Mixin private McpServerOptions server;

  McpPoliciesCommand(Terminal terminal) {
    this.terminal = terminal;
  }

  @Override
  public Integer call() throws IOException {
    try (McpServer open = server.open()) {
      ToolList tools = ToolDiscovery.list(open, terminal::warn);
      McpPolicyFile.write(tools, terminal::warn).lines().forEach(terminal::line);
    }
    return Exit.OK;
  }
}
