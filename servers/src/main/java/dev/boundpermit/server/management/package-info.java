/**
 * The management port, on which an operator's tools ask whether a server is alive and ready, and
 * collect its metrics.
 */
@NullMarked
package dev.boundpermit.server.management;

import org.jspecify.annotations.NullMarked;
