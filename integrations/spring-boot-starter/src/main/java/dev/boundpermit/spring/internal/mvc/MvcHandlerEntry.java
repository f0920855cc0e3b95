package dev.boundpermit.spring.internal.mvc;

import static java.util.Objects.requireNonNull;

import dev.boundpermit.spring.internal.handler.HandlerEntry;
import dev.boundpermit.spring.internal.handler.ModelMethods;
import dev.boundpermit.verifier.http.VerifiedCall;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.context.ApplicationContext;
import org.springframework.core.MethodParameter;
import org.springframework.core.PriorityOrdered;
import org.springframework.web.bind.support.WebDataBinderFactory;
import org.springframework.web.context.request.NativeWebRequest;
import org.springframework.web.method.support.CompositeUriComponentsContributor;
import org.springframework.web.method.support.HandlerMethodArgumentResolver;
import org.springframework.web.method.support.HandlerMethodArgumentResolverComposite;
import org.springframework.web.method.support.ModelAndViewContainer;
import org.springframework.web.servlet.HandlerExceptionResolver;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.ModelAndView;
import org.springframework.web.servlet.mvc.method.annotation.RequestMappingHandlerAdapter;
import org.springframework.web.servlet.resource.ResourceHttpRequestHandler;

/**
 * Tells a request's {@link HandlerEntry} what the dispatcher servlet does. It resolves no
 * exception.
 */
public final class MvcHandlerEntry
    implements HandlerInterceptor,
        HandlerExceptionResolver,
        PriorityOrdered,
        SmartInitializingSingleton {
  private static final String ENTRY = HandlerEntry.class.getName();

  private final ApplicationContext context;
  private final ModelMethods modelMethods;

  public MvcHandlerEntry(ApplicationContext context) {
    this.context = context;
    this.modelMethods = new ModelMethods(context);
  }

  @Override
  public int getOrder() {
    return HIGHEST_PRECEDENCE;
  }

  /** The adapter's own resolvers stay in its list, where other libraries look for them. */
  @Override
  public void afterSingletonsInstantiated() {
    // The builder of links copies the list, and would stop at our resolver. It may be a lazy bean.
    var unused = context.getBeansOfType(CompositeUriComponentsContributor.class);
    for (RequestMappingHandlerAdapter adapter :
        context.getBeansOfType(RequestMappingHandlerAdapter.class).values()) {
      List<HandlerMethodArgumentResolver> resolvers =
          new ArrayList<>(requireNonNull(adapter.getArgumentResolvers()));
      resolvers.add(
          0,
          new WatchedResolver(
              new HandlerMethodArgumentResolverComposite().addResolvers(resolvers)));
      adapter.setArgumentResolvers(resolvers);
    }
  }

  @Override
  public boolean preHandle(
      HttpServletRequest request, HttpServletResponse response, Object handler) {
    entryOf(request).ifPresent(entry -> entry.handlerChosen(handler, modelMethods));
    return true;
  }

  @Override
  public @Nullable ModelAndView resolveException(
      HttpServletRequest request,
      HttpServletResponse response,
      @Nullable Object handler,
      Exception failure) {
    entryOf(request)
        .ifPresent(
            entry -> {
              if (handler == null) {
                entry.dispatchFailed();
              } else if (handler.getClass() == ResourceHttpRequestHandler.class) {
                entry.handlerNotEntered();
              } else {
                entry.handlingFailed(failure);
              }
            });
    return null;
  }

  private static Optional<HandlerEntry> entryOf(ServletRequest request) {
    if (request.getAttribute(ENTRY) == null
        && request.getAttribute(VerifiedCall.class.getName()) instanceof VerifiedCall call) {
      request.setAttribute(ENTRY, new HandlerEntry(call));
    }
    return Optional.ofNullable((HandlerEntry) request.getAttribute(ENTRY));
  }

  /** A method is not called if one of its arguments cannot be resolved. */
  private record WatchedResolver(HandlerMethodArgumentResolver resolver)
      implements HandlerMethodArgumentResolver {
    @Override
    public boolean supportsParameter(MethodParameter parameter) {
      return resolver.supportsParameter(parameter);
    }

    @Override
    public @Nullable Object resolveArgument(
        MethodParameter parameter,
        @Nullable ModelAndViewContainer model,
        NativeWebRequest request,
        @Nullable WebDataBinderFactory binders)
        throws Exception {
      try {
        return resolver.resolveArgument(parameter, model, request, binders);
      } catch (Exception e) {
        entryOf((ServletRequest) request.getNativeRequest())
            .ifPresent(HandlerEntry::handlerNotEntered);
        throw e;
      }
    }
  }
}
