/**
 * The reverse proxy behind {@code permit serve}. It puts the verifier's gate in front of a service
 * in any language. {@code PermitRouter} sends a request that needs a permit to {@code
 * ActionHandler}, which has it checked and forwards it at most once. It sends any other to {@code
 * OpenRouteHandler}, which streams it as an ordinary proxy does.
 */
@NullMarked
package dev.boundpermit.server.proxy;

import org.jspecify.annotations.NullMarked;
