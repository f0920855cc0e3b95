/** Renders HTML pages from templates, in which every value stays text. */
@NullMarked
package dev.boundpermit.server.page;

import org.jspecify.annotations.NullMarked;
