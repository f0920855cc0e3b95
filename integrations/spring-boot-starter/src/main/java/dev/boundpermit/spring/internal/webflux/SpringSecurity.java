package dev.boundpermit.spring.internal.webflux;

import java.security.Principal;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.security.authentication.AnonymousAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.util.ClassUtils;

/** The two things that the filter must know of Spring Security, which may be absent. */
final class SpringSecurity {
  private static final boolean IS_PRESENT =
      ClassUtils.isPresent(
          "org.springframework.security.core.Authentication",
          SpringSecurity.class.getClassLoader());

  private SpringSecurity() {}

  /** In WebFlux, unlike in a servlet, an anonymous caller can have a principal. */
  static boolean isAuthenticated(Principal principal) {
    return !IS_PRESENT
        || !(principal instanceof Authentication user)
        || (user.isAuthenticated() && !(user instanceof AnonymousAuthenticationToken));
  }

  static boolean isDenial(Throwable failure) {
    return IS_PRESENT && failure instanceof AccessDeniedException;
  }
}
