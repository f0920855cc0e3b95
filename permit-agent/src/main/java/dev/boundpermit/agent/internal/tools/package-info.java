/**
 * What the wrappers for Spring AI and LangChain4j share: which tools a model is offered, which
 * arguments a tool may get, and a draft of the tools' policies, which {@code permit mcp policies}
 * writes too. It stands above the public API, and uses no framework's types.
 */
@NullMarked
package dev.boundpermit.agent.internal.tools;

import org.jspecify.annotations.NullMarked;
