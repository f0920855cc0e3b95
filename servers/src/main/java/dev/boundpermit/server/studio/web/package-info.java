/**
 * What every page of the Studio shares: its routes and who may use them, forms, replies, and the
 * guards against other sites.
 */
@NullMarked
package dev.boundpermit.server.studio.web;

import org.jspecify.annotations.NullMarked;
