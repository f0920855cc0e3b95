package dev.boundpermit.spring;

import dev.boundpermit.core.audit.AuditFile;
import dev.boundpermit.core.audit.AuditSink;
import dev.boundpermit.core.key.Signer;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.Recording;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The log and the recording that the properties name. A bean is null if they name none. */
@Configuration(proxyBeanMethods = false)
final class AuditConfiguration {
  @Bean
  @ConditionalOnMissingBean({AuditFile.class, PermitVerifier.class})
  @Nullable AuditFile permitAuditFile(PermitProperties properties, BeanFactory beans)
      throws IOException {
    String file = properties.auditFile();
    if (file == null) {
      if (properties.auditKey() != null
          || properties.auditSigner() != null
          || properties.auditCheckpoints() != null) {
        throw new IllegalStateException(
            "the log's key and checkpoints need boundpermit.audit-file");
      }
      return null;
    }
    Signer key =
        new Signers(properties, beans)
            .audit()
            .orElseThrow(
                () ->
                    new IllegalStateException(
                        "boundpermit.audit-file needs audit-key or confirmation-key, or audit-signer or confirmation-signer"));
    AuditFile.Builder log =
        AuditFile.builder(path(file), key).rollOverAt(properties.auditRollOver().toBytes());
    Optional.ofNullable(properties.auditCheckpoints())
        .map(AuditConfiguration::path)
        .ifPresent(log::checkpointFile);
    return log.open();
  }

  @Bean
  @ConditionalOnMissingBean(PermitVerifier.class)
  @Nullable AuditSink permitAuditConsole(PermitProperties properties) {
    return properties.auditConsole() ? AuditSink.console() : null;
  }

  @Bean
  @ConditionalOnMissingBean({Recording.class, PermitVerifier.class})
  @Nullable Recording permitRecording(PermitProperties properties, ObjectProvider<AuditFile> logs)
      throws IOException {
    // The log opens first, so that the recording can refuse its file.
    var unused = logs.stream().toList();
    String file = properties.recordFile();
    return file == null ? null : Recording.appendTo(path(file), properties.recordMax().toBytes());
  }

  /** The other files of the properties start with {@code file:}, so these may too. */
  private static Path path(String file) {
    return Path.of(file.replaceFirst("^file:", ""));
  }
}
