/**
 * The HTTP service behind {@code permit decider serve}. It authenticates callers by their bearer
 * keys, and translates between JSON and the decider's public API. All decisions are made by that
 * library.
 */
@NullMarked
package dev.boundpermit.server.decider;

import org.jspecify.annotations.NullMarked;
