/**
 * The reverse proxy behind {@code permit serve}. It puts the servlet filter in front of a service
 * in any language, and forwards to that service only the requests that the filter lets through.
 */
@NullMarked
package dev.boundpermit.server.proxy;

import org.jspecify.annotations.NullMarked;
