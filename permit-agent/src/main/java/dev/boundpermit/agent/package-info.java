/**
 * The agent's side of an action. An {@link dev.boundpermit.agent.Agent} asks the decider, waits for
 * a person if it must, acts at most once, and reports what happened. The sidecar, the MCP gateway
 * and the wrappers for tools are all built on it.
 */
@NullMarked
package dev.boundpermit.agent;

import org.jspecify.annotations.NullMarked;
