/**
 * The Jetty set-up that every server shares. Nothing under {@code dev.boundpermit.server} is a
 * public API: users start these servers with the {@code permit} command.
 */
@NullMarked
package dev.boundpermit.server.jetty;

import org.jspecify.annotations.NullMarked;
