/**
 * A server's certificate and private key: reading them from PEM files, and reading them again when
 * they are renewed.
 */
@NullMarked
package dev.boundpermit.server.tls;

import org.jspecify.annotations.NullMarked;
