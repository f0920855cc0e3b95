package dev.boundpermit.spring.internal.mvc;

import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.spring.internal.handler.VerifiedArguments;
import jakarta.servlet.ServletRequest;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;

/** Gives a controller the {@link VerifiedArguments}. */
public final class PermitArguments implements HandlerMethodArgumentResolver {
  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return VerifiedArguments.supports(parameter);
  }

  @Override
  public Object resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer model,
      NativeWebRequest request,
      @Nullable WebDataBinderFactory binders) {
    return VerifiedArguments.resolve(
        parameter, PermitFilter.verified((ServletRequest) request.getNativeRequest()));
  }
}
