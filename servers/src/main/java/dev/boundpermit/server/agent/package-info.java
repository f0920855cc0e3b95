/**
 * The sidecar, which takes an agent's plain HTTP requests on loopback. It derives each one's action
 * as the recipient will, and hands the call to the routine of {@code permit-agent}.
 */
@NullMarked
package dev.boundpermit.server.agent;

import org.jspecify.annotations.NullMarked;
