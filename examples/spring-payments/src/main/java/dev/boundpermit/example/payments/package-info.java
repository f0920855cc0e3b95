/** A payments service whose transfers need a permit. */
@NullMarked
package dev.boundpermit.example.payments;

import org.jspecify.annotations.NullMarked;
