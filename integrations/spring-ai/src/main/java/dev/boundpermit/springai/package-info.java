/**
 * Runs the tools of a Spring AI agent only as the decider permits. Start at {@link
 * dev.boundpermit.springai.PermitTools}.
 */
@NullMarked
package dev.boundpermit.springai;

import org.jspecify.annotations.NullMarked;
