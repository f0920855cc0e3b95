/**
 * The Studio's pages, one class for each subject. Each has its routes, and makes the models of its
 * templates from the decider's public API and the Studio's own store.
 */
@NullMarked
package dev.boundpermit.server.studio.pages;

import org.jspecify.annotations.NullMarked;
