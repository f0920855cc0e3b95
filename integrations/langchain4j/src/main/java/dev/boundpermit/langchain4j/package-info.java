/**
 * Runs the tools of a LangChain4j agent only as the decider permits. Start at {@link
 * dev.boundpermit.langchain4j.PermitTools}.
 */
@NullMarked
package dev.boundpermit.langchain4j;

import org.jspecify.annotations.NullMarked;
