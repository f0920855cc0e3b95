package dev.boundpermit.servlet;

import jakarta.servlet.ServletResponse;
import jakarta.servlet.ServletResponseWrapper;
import jakarta.servlet.http.HttpServletResponse;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;

/**
 * After a forward, Tomcat 11 unwraps the response down to its own and ends that, which would lose
 * whatever we still hold. It does not look through a proxy. Other containers must be able to.
 */
final class ForwardResponseWrapper {
  private ForwardResponseWrapper() {}

  static HttpServletResponse around(HttpServletResponse response) {
    if (!isTomcats(response)) {
      return response;
    }
    return (HttpServletResponse)
        Proxy.newProxyInstance(
            HttpServletResponse.class.getClassLoader(),
            new Class<?>[] {HttpServletResponse.class},
            (self, method, arguments) -> {
              try {
                return method.invoke(response, arguments);
              } catch (InvocationTargetException e) {
                throw e.getTargetException();
              }
            });
  }

  private static boolean isTomcats(ServletResponse response) {
    return response instanceof ServletResponseWrapper wrapper
        ? isTomcats(wrapper.getResponse())
        : response.getClass().getName().startsWith("org.apache.catalina.");
  }
}
