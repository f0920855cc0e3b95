package dev.boundpermit.rest;

import jakarta.annotation.Priority;
import jakarta.ws.rs.Priorities;
import jakarta.ws.rs.container.ContainerRequestContext;
import jakarta.ws.rs.container.ContainerRequestFilter;
import jakarta.ws.rs.core.SecurityContext;
import java.security.Principal;

/** An application's own authentication, which knows one token. */
@Priority(Priorities.AUTHENTICATION)
public class BearerTokens implements ContainerRequestFilter {
  record Person(String name) implements Principal {
    @Override
    public String getName() {
      return name;
    }
  }

  @Override
  public void filter(ContainerRequestContext request) {
    if ("Bearer anns-token".equals(request.getHeaderString("Authorization"))) {
      request.setSecurityContext(
          new SecurityContext() {
            @Override
            public Principal getUserPrincipal() {
              return new Person("ann");
            }

            @Override
            public boolean isUserInRole(String role) {
              return false;
            }

            @Override
            public boolean isSecure() {
              return false;
            }

            @Override
            public String getAuthenticationScheme() {
              return "Bearer";
            }
          });
    }
  }
}
