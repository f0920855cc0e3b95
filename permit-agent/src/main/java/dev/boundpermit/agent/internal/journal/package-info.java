/**
 * The agent's own record of its calls. Each step is written here before it is taken, so that a
 * retry or a restart can tell what may have happened.
 */
@NullMarked
package dev.boundpermit.agent.internal.journal;

import org.jspecify.annotations.NullMarked;
