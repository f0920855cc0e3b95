/**
 * The steps of a call: finding the call that it repeats, asking, acting, reporting, and settling
 * later what could not be settled at once.
 */
@NullMarked
package dev.boundpermit.agent.internal.routine;

import org.jspecify.annotations.NullMarked;
