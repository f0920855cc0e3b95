package dev.boundpermit.spring;

import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.internal.text.SavedFiles;
import dev.boundpermit.core.key.VerificationKey;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Recording;
import dev.boundpermit.verifier.ReloadableTrust;
import dev.boundpermit.verifier.Reservations;
import dev.boundpermit.verifier.SizeLimits;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.trust.Trust;
import java.io.IOException;
import java.util.Objects;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;
import org.springframework.core.io.ClassPathResource;
import org.springframework.core.io.Resource;

/**
 * Puts the check of permits in front of the application. It has no off switch: without its settings
 * the application does not start.
 */
@AutoConfiguration
@ConditionalOnWebApplication
@EnableConfigurationProperties(PermitProperties.class)
@Import({
  StoreConfiguration.class,
  AuditConfiguration.class,
  FilterConfiguration.class,
  MvcConfiguration.class,
  WebFluxConfiguration.class,
  MonitoringConfiguration.class
})
public final class PermitAutoConfiguration {

  PermitAutoConfiguration() {}

  @Bean
  static SettingsCheck permitSettingsCheck(Environment environment) {
    return new SettingsCheck(environment);
  }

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
    Trust first =
        Resources.read("boundpermit.trust", file, yaml ? Trust::parseYaml : Trust::parseJson);
    return properties.reloadTrust() && file.isFile() && !(file instanceof ClassPathResource)
        ? ReloadableTrust.watching(file.getFile().toPath())
        : ReloadableTrust.of(first);
  }

  @Bean
  @ConditionalOnMissingBean
  PermitVerifier permitVerifier(
      PermitProperties properties,
      BeanFactory beans,
      ReloadableTrust trust,
      ConsumeStore store,
      ObjectProvider<AuditSink> sinks,
      ObjectProvider<Recording> recording,
      ObjectProvider<PermitVerifierCustomizer> customizers) {
    PermitVerifier.Builder verifier =
        PermitVerifier.builder()
            .trust(trust)
            .store(store)
            .onAuditFailure(properties.onAuditFailure())
            .auditedStrangersPerMinute(properties.auditStrangers())
            .storeDeadline(properties.storeDeadline())
            .sizeLimits(
                SizeLimits.defaults()
                    .withBodyBytes(Math.toIntExact(properties.maxBody().toBytes()))
                    .withStoredResponseBytes(
                        Math.toIntExact(properties.maxStoredResponse().toBytes())));
    new Signers(properties, beans).confirmation().ifPresent(verifier::confirmationKey);
    sinks.orderedStream().forEach(verifier::audit);
    recording.ifAvailable(verifier::recording);
    System.getLogger("dev.boundpermit")
        .log(System.Logger.Level.INFO, "Ed25519 checks: " + VerificationKey.provider());
    customizers.orderedStream().forEach(customizer -> customizer.customize(verifier));
    return verifier.build();
  }

  @Bean
  @ConditionalOnMissingBean
  @ConditionalOnBean(ConsumeStore.class)
  Reservations permitReservations(
      PermitProperties properties,
      BeanFactory beans,
      ConsumeStore store,
      ObjectProvider<AuditSink> sinks) {
    Reservations reservations = Reservations.in(store);
    for (AuditSink sink : sinks.orderedStream().toList()) {
      reservations = reservations.withAudit(sink);
    }
    return new Signers(properties, beans)
        .confirmation()
        .map(reservations::withConfirmationKey)
        .orElse(reservations);
  }
}
