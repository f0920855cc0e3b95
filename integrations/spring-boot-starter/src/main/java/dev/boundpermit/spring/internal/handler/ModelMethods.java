package dev.boundpermit.spring.internal.handler;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContext;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.web.bind.annotation.ModelAttribute;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.method.ControllerAdviceBean;
import org.springframework.web.method.HandlerMethod;

/**
 * Finds the {@code @ModelAttribute} methods, which run before a controller's handler and can act as
 * it can.
 */
public final class ModelMethods {
  private final ApplicationContext context;
  private final Map<Class<?>, Boolean> byController = new ConcurrentHashMap<>();

  public ModelMethods(ApplicationContext context) {
    this.context = context;
  }

  /** Tells whether the handler's controller, or an advice of it, has one. */
  boolean runBefore(HandlerMethod handler) {
    return byController.computeIfAbsent(
        handler.getBeanType(),
        controller ->
            hasOne(controller)
                || ControllerAdviceBean.findAnnotatedBeans(context).stream()
                    .anyMatch(
                        advice ->
                            advice.isApplicableToBeanType(controller)
                                && hasOne(advice.getBeanType())));
  }

  private static boolean hasOne(@Nullable Class<?> type) {
    ReflectionUtils.MethodFilter isModelMethod =
        method ->
            AnnotatedElementUtils.hasAnnotation(method, ModelAttribute.class)
                && !AnnotatedElementUtils.hasAnnotation(method, RequestMapping.class);
    return type == null || !MethodIntrospector.selectMethods(type, isModelMethod).isEmpty();
  }
}
