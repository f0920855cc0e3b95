package dev.boundpermit.spring;

import dev.boundpermit.core.internal.text.FormatException;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.SigningKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.SizeLimits;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;

/**
 * Puts the filter in front of the application. It has no off switch: without its settings the
 * application does not start.
 */
@AutoConfiguration
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@EnableConfigurationProperties(PermitProperties.class)
@Import({
  StoreConfiguration.class,
  FilterConfiguration.class,
  MvcConfiguration.class,
  MonitoringConfiguration.class
})
public final class PermitAutoConfiguration {
  private static final int MAX_FILE_BYTES = 3 * 1024 * 1024;

  PermitAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean({ReloadableTrust.class, PermitVerifier.class})
  ReloadableTrust permitTrust(PermitProperties properties, ObjectProvider<Trust> own)
      throws IOException {
    Trust given = own.getIfAvailable();
    if (given != null) {
      return ReloadableTrust.of(given);
    }
    Resource file = properties.trust();
    if (file == null) {
      throw new IllegalStateException(
          "boundpermit.trust is not set; name a trust file, such as file:trust.yaml");
    }
    boolean yaml = SavedFiles.isYaml(Objects.toString(file.getFilename()));
    Trust first = read("boundpermit.trust", file, yaml ? Trust::parseYaml : Trust::parseJson);
    return properties.reloadTrust() && file.isFile() && !(file instanceof ClassPathResource)
        ? ReloadableTrust.watching(file.getFile().toPath())
        : ReloadableTrust.of(first);
  }

  @Bean
  @ConditionalOnMissingBean
  PermitVerifier permitVerifier(
      PermitProperties properties,
      ReloadableTrust trust,
      ConsumeStore store,
      ObjectProvider<PermitVerifierCustomizer> customizers) {
    PermitVerifier.Builder verifier =
        PermitVerifier.builder()
            .trust(trust)
            .store(store)
            .storeDeadline(properties.storeDeadline())
            .sizeLimits(
                SizeLimits.defaults()
                    .withBodyBytes(Math.toIntExact(properties.maxBody().toBytes()))
                    .withStoredResponseBytes(
                        Math.toIntExact(properties.maxStoredResponse().toBytes())));
    confirmationKey(properties).ifPresent(verifier::confirmationKey);
    customizers.orderedStream().forEach(customizer -> customizer.customize(verifier));
    return verifier.build();
  }

  @Bean
  @ConditionalOnMissingBean
  @ConditionalOnBean(ConsumeStore.class)
  Reservations permitReservations(PermitProperties properties, ConsumeStore store) {
    Reservations reservations = Reservations.in(store);
    return confirmationKey(properties).map(reservations::withConfirmationKey).orElse(reservations);
  }

  private static Optional<SigningKey> confirmationKey(PermitProperties properties) {
    return Optional.ofNullable(properties.confirmationKey())
        .map(file -> read("boundpermit.confirmation-key", file, SigningKey::parse));
  }

  private static <T> T read(String property, Resource file, Function<String, T> parser) {
    try (InputStream in = file.getInputStream()) {
      byte[] bytes = in.readNBytes(MAX_FILE_BYTES + 1);
      if (bytes.length > MAX_FILE_BYTES) {
        throw new FormatException("the file is larger than " + MAX_FILE_BYTES + " bytes");
      }
      return parser.apply(SavedFiles.text(bytes));
    } catch (IOException e) {
      throw new IllegalStateException(
          property
              + ": cannot read "
              + file.getDescription()
              + "; a path starts with file: or classpath:",
          e);
    } catch (IllegalArgumentException e) {
      throw new IllegalStateException(
          property + ": " + file.getDescription() + ": " + e.getMessage(), e);
    }
  }
}
