package dev.boundpermit.rest;

import jakarta.ws.rs.HttpMethod;
import jakarta.ws.rs.container.AsyncResponse;
import java.lang.annotation.Annotation;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.stream.Stream;

/** What a resource method's signature says for certain. */
final class ResourceMethods {
  private ResourceMethods() {}

  /**
   * Tells whether the method has an entity parameter of this type. A parameter's annotations can be
   * inherited or be another library's, and then it may be no entity.
   */
  static boolean takesEntity(Method method, Type type) {
    return hasOwnAnnotations(method)
        && Stream.of(method.getParameters())
            .filter(parameter -> parameter.getParameterizedType().equals(type))
            .anyMatch(
                parameter ->
                    Stream.of(parameter.getAnnotations()).allMatch(ResourceMethods::isConstraint));
  }

  /** Tells whether the method may answer later, on another thread. */
  static boolean isAsync(Method method) {
    return CompletionStage.class.isAssignableFrom(method.getReturnType())
        || List.of(method.getParameterTypes()).contains(AsyncResponse.class);
  }

  private static boolean hasOwnAnnotations(Method method) {
    return Stream.of(method.getAnnotations())
        .anyMatch(annotation -> annotation.annotationType().isAnnotationPresent(HttpMethod.class));
  }

  private static boolean isConstraint(Annotation annotation) {
    return annotation.annotationType().getName().startsWith("jakarta.validation.");
  }
}
