/**
 * The request log. Handlers note what they know about a request in its {@code RequestLogEntry}.
 * When the request ends, the entry becomes one line of the log, and is counted in the metrics.
 */
@NullMarked
package dev.boundpermit.server.log;

import org.jspecify.annotations.NullMarked;
