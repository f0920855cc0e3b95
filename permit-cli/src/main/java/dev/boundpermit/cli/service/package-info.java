/** The decider over HTTP, as onedoor's clients know it. */
@NullMarked
package dev.boundpermit.cli.service;

import org.jspecify.annotations.NullMarked;
