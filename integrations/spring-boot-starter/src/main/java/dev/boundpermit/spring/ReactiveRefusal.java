package dev.boundpermit.spring;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;

/** Stops a WebFlux application, which would otherwise start with the starter and no protection. */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
final class ReactiveRefusal {
  ReactiveRefusal() {
    throw new IllegalStateException(
        "boundpermit's starter protects servlet applications, and this one is reactive; put permit serve in front of it instead");
  }
}
