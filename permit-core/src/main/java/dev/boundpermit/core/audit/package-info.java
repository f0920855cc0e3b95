/**
 * The audit log of an API. The verifier hands an event for each verdict to an {@link
 * dev.boundpermit.core.audit.AuditSink}. {@link dev.boundpermit.core.audit.AuditFile} keeps those
 * events as a signed hash chain, which an auditor checks offline with {@link
 * dev.boundpermit.core.audit.AuditVerifier}.
 */
@NullMarked
@CheckReturnValue
package dev.boundpermit.core.audit;

import com.google.errorprone.annotations.CheckReturnValue;
import org.jspecify.annotations.NullMarked;
