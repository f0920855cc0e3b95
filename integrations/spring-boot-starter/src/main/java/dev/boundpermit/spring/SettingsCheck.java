package dev.boundpermit.spring;

import dev.boundpermit.core.internal.text.PrivateKeyText;
import dev.boundpermit.verifier.PermitVerifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.Environment;

/**
 * Stops the start if a setting would be ignored, or holds a private key. It runs before the
 * properties are bound, because Spring prints the value of a property that it cannot bind.
 */
final class SettingsCheck implements BeanFactoryPostProcessor {
  private static final String PREFIX = "boundpermit.";
  private static final Set<String> KEYS = Set.of("confirmation-key", "audit-key");
  private static final List<String> OF_THE_VERIFIER =
      List.of(
          "trust",
          "reload-trust",
          "store",
          "store-deadline",
          "retention",
          "create-tables",
          "assume-durable",
          "confirmation-key",
          "confirmation-signer",
          "max-body",
          "max-stored-response",
          "audit-file",
          "audit-key",
          "audit-signer",
          "audit-checkpoints",
          "audit-roll-over",
          "audit-console",
          "audit-strangers",
          "on-audit-failure",
          "record-file",
          "record-max");

  private final Binder binder;

  SettingsCheck(Environment environment) {
    binder = Binder.get(environment);
  }

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    refuseInlineKeys();
    if (Stream.of(beans.getBeanNamesForType(PermitVerifier.class, true, false))
        .anyMatch(name -> !isStarters(name, beans))) {
      refuseIgnoredSettings(beans);
    }
  }

  /** In YAML, a JWK with no quotes around it becomes properties, of which {@code d} is secret. */
  private void refuseInlineKeys() {
    binder
        .bind("boundpermit", Bindable.mapOf(String.class, String.class))
        .orElse(Map.of())
        .forEach(
            (name, value) -> {
              if (name.endsWith(".d") || PrivateKeyText.isIn(value)) {
                throw inlineKey(name.replaceFirst("\\.d$", ""));
              }
            });
    for (String name : KEYS) {
      String value = value(name);
      if (!value.matches("(file|classpath):.*") && PrivateKeyText.mayBe(value)) {
        throw inlineKey(name);
      }
    }
  }

  private void refuseIgnoredSettings(ConfigurableListableBeanFactory beans) {
    List<String> ignored = new ArrayList<>();
    OF_THE_VERIFIER.stream()
        .filter(name -> !value(name).isBlank())
        .forEach(name -> ignored.add(PREFIX + name));
    for (String name : beans.getBeanNamesForType(PermitVerifierCustomizer.class, true, false)) {
      ignored.add("the PermitVerifierCustomizer " + name);
    }
    if (!ignored.isEmpty()) {
      throw new IllegalStateException(
          "The application has a PermitVerifier bean of its own, so these would be ignored: "
              + String.join(", ", ignored)
              + ". Remove them and set the same on your verifier's builder, or remove your bean and"
              + " use a PermitVerifierCustomizer.");
    }
  }

  private String value(String name) {
    return binder.bind(PREFIX + name, String.class).orElse("");
  }

  private static boolean isStarters(String name, ConfigurableListableBeanFactory beans) {
    return beans.containsBeanDefinition(name)
        && PermitAutoConfiguration.class
            .getName()
            .equals(beans.getBeanDefinition(name).getFactoryBeanName());
  }

  private static IllegalStateException inlineKey(String name) {
    return new IllegalStateException(PREFIX + name + ": " + PrivateKeyText.REFUSAL);
  }
}
