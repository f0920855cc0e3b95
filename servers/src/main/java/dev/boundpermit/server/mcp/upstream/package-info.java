/**
 * The gateway's side of a connection to an MCP server, which is a child process or a URL. It knows
 * nothing of policies.
 */
@NullMarked
package dev.boundpermit.server.mcp.upstream;

import org.jspecify.annotations.NullMarked;
