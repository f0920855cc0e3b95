/** The rules of a policy file: reading them, and what each matches. */
@NullMarked
package dev.boundpermit.decider.internal.policy;

import org.jspecify.annotations.NullMarked;
