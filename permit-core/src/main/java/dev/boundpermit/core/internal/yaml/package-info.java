/**
 * Reads the YAML files that people write: the recipient's trust file and the decider's policies.
 * The result is a tree of settings, each of which knows its line, so that every message can say
 * where a mistake is.
 */
@NullMarked
package dev.boundpermit.core.internal.yaml;

import org.jspecify.annotations.NullMarked;
