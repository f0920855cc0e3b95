package dev.boundpermit.server.jetty;

/**
 * Where a server listens.
 *
 * @param port 0 lets the system choose one
 */
public record ListenAddress(String host, int port) {}
