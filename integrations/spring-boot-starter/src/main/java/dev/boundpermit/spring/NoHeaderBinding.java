package dev.boundpermit.spring;

import dev.boundpermit.servlet.PermitFilter;
import jakarta.servlet.http.HttpServletRequest;
import org.springframework.web.bind.WebDataBinder;
import org.springframework.web.bind.annotation.ControllerAdvice;
import org.springframework.web.bind.annotation.InitBinder;
import org.springframework.web.servlet.mvc.method.annotation.ExtendedServletRequestDataBinder;

/**
 * Spring fills a model's missing members from the request's headers, for which no permit vouches.
 */
@ControllerAdvice
final class NoHeaderBinding {
  @InitBinder
  void bindNoHeaders(WebDataBinder binder, HttpServletRequest request) {
    if (binder instanceof ExtendedServletRequestDataBinder extended
        && PermitFilter.verified(request).isPresent()) {
      extended.addHeaderPredicate(name -> false);
    }
  }
}
