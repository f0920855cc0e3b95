/**
 * A helper for the tests of an application that uses the starter. It acts as the issuer and the
 * agent, with throwaway keys, so that a MockMvc request passes the real checks.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.spring.test;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
