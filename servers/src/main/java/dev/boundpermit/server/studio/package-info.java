/**
 * The Studio, in which people approve, watch, draft and ratify in a browser. It runs beside the
 * deciders, on their database, and uses only the decider's public API.
 */
@NullMarked
package dev.boundpermit.server.studio;

import org.jspecify.annotations.NullMarked;
