package dev.boundpermit.spring;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.servlet.PermitFilter;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.Verified;
import jakarta.servlet.ServletRequest;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.server.ResponseStatusException;

/**
 * Gives a controller {@link Verified}, {@link Permit} or {@link Action}. A method that demands one
 * never runs without a permit.
 */
final class PermitArguments implements HandlerMethodArgumentResolver {
  private static final Map<Class<?>, Function<Verified, Object>> PARTS =
      Map.of(
          Verified.class,
          verified -> verified,
          Permit.class,
          Verified::permit,
          Action.class,
          Verified::action);

  @Override
  public boolean supportsParameter(MethodParameter parameter) {
    return PARTS.containsKey(typeOf(parameter));
  }

  @Override
  public Object resolveArgument(
      MethodParameter parameter,
      @Nullable ModelAndViewContainer model,
      NativeWebRequest request,
      @Nullable WebDataBinderFactory binders) {
    Optional<Object> part =
        PermitFilter.verified((ServletRequest) request.getNativeRequest())
            .map(requireNonNull(PARTS.get(typeOf(parameter))));
    if (parameter.getParameterType() == Optional.class) {
      return part;
    }
    return part.orElseThrow(
        () -> {
          System.getLogger("dev.boundpermit")
              .log(
                  System.Logger.Level.WARNING,
                  parameter.getExecutable()
                      + " demands a verified permit, and this request needed none, was exempt or was only reported on; to serve those too, make the argument Optional");
          return new ResponseStatusException(
              HttpStatus.FORBIDDEN, "This route needs a verified permit.");
        });
  }

  private static Class<?> typeOf(MethodParameter parameter) {
    return parameter.nestedIfOptional().getNestedParameterType();
  }
}
