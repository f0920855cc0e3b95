package dev.boundpermit.spring.internal.handler;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.core.Action;
import dev.boundpermit.verifier.Permit;
import dev.boundpermit.verifier.Verified;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.core.MethodParameter;
import org.springframework.http.HttpStatus;
import org.springframework.web.server.ResponseStatusException;

/**
 * Gives a controller {@link Verified}, {@link Permit} or {@link Action}. A method that demands one
 * never runs without a permit.
 */
public final class VerifiedArguments {
  private static final Map<Class<?>, Function<Verified, Object>> PARTS =
      Map.of(
          Verified.class,
          verified -> verified,
          Permit.class,
          Verified::permit,
          Action.class,
          Verified::action);

  private VerifiedArguments() {}

  public static boolean supports(MethodParameter parameter) {
    return PARTS.containsKey(typeOf(parameter));
  }

  public static Object resolve(MethodParameter parameter, Optional<Verified> verified) {
    Optional<Object> part = verified.map(requireNonNull(PARTS.get(typeOf(parameter))));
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
