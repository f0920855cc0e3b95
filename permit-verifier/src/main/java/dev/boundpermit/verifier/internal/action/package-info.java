/**
 * Parses the parts of an HTTP request from which step 9 derives its action: the route, path, query,
 * form and content encoding. Each parser refuses input that a common server could read differently,
 * so that the application sees what was checked. The trust's routes and the servlet filter use
 * these parsers too. This package is not API, and may change in any release.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.verifier.internal.action;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
