package dev.boundpermit.system;

import jakarta.servlet.Filter;
import jakarta.servlet.FilterChain;
import jakarta.servlet.ServletException;
import jakarta.servlet.ServletRequest;
import jakarta.servlet.ServletResponse;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletRequestWrapper;
import java.io.IOException;
import java.security.Principal;

/** An application's own authentication, which knows one token. */
final class BearerTokenFilter implements Filter {
  record Person(String name) implements Principal {
    @Override
    public String getName() {
      return name;
    }
  }

  /** Returns whose token this field holds, or null. */
  static Person ownerOf(String authorization) {
    return "Bearer anns-token".equals(authorization) ? new Person("ann") : null;
  }

  @Override
  public void doFilter(ServletRequest request, ServletResponse response, FilterChain chain)
      throws IOException, ServletException {
    HttpServletRequest http = (HttpServletRequest) request;
    Person person = ownerOf(http.getHeader("Authorization"));
    chain.doFilter(
        new HttpServletRequestWrapper(http) {
          @Override
          public Principal getUserPrincipal() {
            return person;
          }
        },
        response);
  }
}
