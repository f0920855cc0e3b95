/**
 * Carries out the calls of the public API: deciding, reporting, approving, releasing and
 * rehearsing.
 *
 * <p>{@code PolicyEvaluator} runs the ordered checks on a request and changes nothing. Each {@code
 * Operation} class is one call that changes something, and runs inside one transaction of the
 * {@code store} package. Only the public API uses this package.
 */
@NullMarked
package dev.boundpermit.decider.internal.engine;

import org.jspecify.annotations.NullMarked;
