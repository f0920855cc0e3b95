/**
 * The gateway behind {@code permit mcp}. It stands between a client and a server of the Model
 * Context Protocol (MCP), and sends each tool call through the agent's routine. {@code
 * StdioEndpoint} and {@code HttpEndpoint} face the client, a {@code Session} joins one client to
 * one server, and a {@code GovernedCall} is one tool call.
 */
@NullMarked
package dev.boundpermit.server.mcp;

import org.jspecify.annotations.NullMarked;
