/**
 * Protects a Spring Boot service with permits. Its settings are the properties under {@code
 * boundpermit}.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
