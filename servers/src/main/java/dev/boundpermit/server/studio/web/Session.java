package dev.boundpermit.server.studio.web;

import dev.boundpermit.decider.Principal;

/**
 * A person who is signed in.
 *
 * @param formToken what each of their forms must carry, which no other site can know
 * @param base what the paths of their pages start with, as {@link SessionPaths} explains
 */
public record Session(Principal principal, String formToken, String base) {}
