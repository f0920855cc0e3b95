package dev.boundpermit.spring.internal.mvc;

import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;
import org.springframework.security.access.AccessDeniedException;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.ModelAndView;

/**
 * Method security's refusal of a verified request is a 403. It would not reach Spring Security's
 * filter, which lies outside ours.
 */
public final class AccessDeniedResolver implements HandlerExceptionResolver {
  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    if (!(failure instanceof AccessDeniedException) || PermitFilter.verified(request).isEmpty()) {
      return null;
    }
    try {
      response.sendError(HttpServletResponse.SC_FORBIDDEN);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return new ModelAndView();
  }
}
