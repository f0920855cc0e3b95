/**
 * Changes the text of a draft without touching its comments or its other settings. The engine's own
 * loader judges every result.
 */
@NullMarked
package dev.boundpermit.server.studio.edit;

import org.jspecify.annotations.NullMarked;
