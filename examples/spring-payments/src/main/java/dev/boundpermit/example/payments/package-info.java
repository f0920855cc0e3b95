/**
 * An example of a Spring Boot service whose transfers need a permit. It keeps its transfers and its
 * used permits in one PostgreSQL database, so that both are committed together.
 */
@NullMarked
package dev.boundpermit.example.payments;

import org.jspecify.annotations.NullMarked;
