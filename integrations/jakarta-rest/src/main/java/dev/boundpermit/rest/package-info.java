/**
 * The verifier as a Jakarta REST feature. {@link dev.boundpermit.rest.PermitFeature} lets a request
 * reach a resource method only with a valid permit, stores the response for retries, and adds the
 * signed confirmation. It needs only the standard API, and no servlet container.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.rest;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
