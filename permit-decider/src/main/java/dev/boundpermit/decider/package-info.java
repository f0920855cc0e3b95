/** Decides whether an action may happen, holds its budget, mints its permit and records it all. */
@NullMarked
package dev.boundpermit.decider;

import org.jspecify.annotations.NullMarked;
