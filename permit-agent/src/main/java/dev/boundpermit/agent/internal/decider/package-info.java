/**
 * The calls that an agent makes to a decider, over HTTP or in its own process. Each is one attempt,
 * and the routine decides whether to try again.
 */
@NullMarked
package dev.boundpermit.agent.internal.decider;

import org.jspecify.annotations.NullMarked;
