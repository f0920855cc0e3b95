package dev.boundpermit.spring;

import dev.boundpermit.core.key.Signer;
import dev.boundpermit.core.key.SigningKey;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.io.Resource;

/**
 * Finds the keys that the properties name. A bean is used only if a property names it, because an
 * application may have signers for other purposes.
 */
record Signers(PermitProperties properties, BeanFactory beans) {
  Optional<Signer> confirmation() {
    return find("confirmation", properties.confirmationKey(), properties.confirmationSigner());
  }

  Optional<Signer> audit() {
    return find("audit", properties.auditKey(), properties.auditSigner()).or(this::confirmation);
  }

  private Optional<Signer> find(String use, @Nullable Resource file, @Nullable String bean) {
    String prefix = "boundpermit." + use;
    if (bean == null) {
      return Optional.ofNullable(file)
          .map(key -> Resources.read(prefix + "-key", key, SigningKey::parse));
    } else if (file != null) {
      throw new IllegalStateException("set either " + prefix + "-key or " + prefix + "-signer");
    } else if (!beans.containsBean(bean) || !beans.isTypeMatch(bean, Signer.class)) {
      // The value is not shown, since it may be a secret in the wrong place.
      throw new IllegalStateException(prefix + "-signer is not the name of a Signer bean");
    }
    return Optional.of(beans.getBean(bean, Signer.class));
  }
}
