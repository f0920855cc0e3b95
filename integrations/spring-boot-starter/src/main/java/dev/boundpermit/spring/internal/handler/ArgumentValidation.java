package dev.boundpermit.spring.internal.handler;

import jakarta.validation.ConstraintViolation;
import jakarta.validation.ConstraintViolationException;
import java.util.Set;
import java.util.regex.Pattern;
import org.springframework.validation.method.MethodValidationResult;
import org.springframework.web.method.HandlerMethod;

/**
 * Recognizes the failure of Spring's check of a handler's arguments. Spring checks them and calls
 * the method in one step, with no hook between. So only the stack shows that an exception came from
 * that check, and not from one that the handler has caused.
 */
final class ArgumentValidation {
  private static final Pattern INVOKER =
      Pattern.compile("org\\.springframework\\.web\\..*\\.InvocableHandlerMethod");

  /**
   * What may stand between the invoker and the check. If the handler had been entered, its own
   * frame would be there.
   */
  private static final Pattern PLUMBING =
      Pattern.compile(
          "org\\.springframework\\.(aop|security|transaction|validation|web\\.method)\\..*"
              + "|(java\\.lang|jdk\\.internal)\\.(reflect|invoke)\\..*"
              + "|.*\\$\\$SpringCGLIB\\$\\$\\d+");

  private ArgumentValidation() {}

  static boolean threw(Throwable failure, HandlerMethod handler) {
    return isAboutArguments(failure, handler.getMethod().getName())
        && hasOnlyPlumbingAboveInvoker(failure);
  }

  /** The same check is made of a return value, after the handler has run. */
  private static boolean isAboutArguments(Throwable failure, String method) {
    return failure instanceof MethodValidationResult result
        ? !result.isForReturnValue() && result.getMethod().getName().equals(method)
        : failure.getClass().getName().equals("jakarta.validation.ConstraintViolationException")
            && Violations.areAboutArguments(failure, method);
  }

  private static boolean hasOnlyPlumbingAboveInvoker(Throwable failure) {
    for (StackTraceElement frame : failure.getStackTrace()) {
      if (INVOKER.matcher(frame.getClassName()).matches()) {
        return true;
      } else if (!PLUMBING.matcher(frame.getClassName()).matches()) {
        return false;
      }
    }
    return false;
  }

  /** A class of its own, so that it is not loaded where Bean Validation is absent. */
  private static final class Violations {
    static boolean areAboutArguments(Throwable failure, String method) {
      Set<ConstraintViolation<?>> violations =
          ((ConstraintViolationException) failure).getConstraintViolations();
      return violations != null
          && violations.stream()
              .anyMatch(
                  violation ->
                      violation.getExecutableParameters() != null
                          && method.equals(
                              violation.getPropertyPath().iterator().next().getName()));
    }
  }
}
