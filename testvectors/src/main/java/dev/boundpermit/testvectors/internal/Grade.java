package dev.boundpermit.testvectors.internal;

import java.util.Optional;

/** How one case went. */
public record Grade(Case vector, Optional<String> failure) {}
