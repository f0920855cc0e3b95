/** Writes the draft of {@code permit mcp policies}, from the tools that an MCP server lists. */
@NullMarked
package dev.boundpermit.cli.mcp;

import org.jspecify.annotations.NullMarked;
