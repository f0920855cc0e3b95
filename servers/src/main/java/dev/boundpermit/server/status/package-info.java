/**
 * The server behind {@code permit status serve}. It publishes an issuer's signed status lists, from
 * which recipients learn that a permit is revoked.
 */
@NullMarked
package dev.boundpermit.server.status;

import org.jspecify.annotations.NullMarked;
