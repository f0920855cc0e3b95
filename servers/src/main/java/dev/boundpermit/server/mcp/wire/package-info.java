/**
 * MCP's messages as they are written on a line or in HTTP. Every message is parsed strictly and
 * written anew, so that its receiver cannot read it differently than the gateway did.
 */
@NullMarked
package dev.boundpermit.server.mcp.wire;

import org.jspecify.annotations.NullMarked;
