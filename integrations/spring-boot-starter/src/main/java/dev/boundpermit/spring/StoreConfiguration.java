package dev.boundpermit.spring;

import dev.boundpermit.core.internal.text.DatabaseUrls;
import dev.boundpermit.redis.RedisConsumeStore;
import dev.boundpermit.verifier.PermitVerifier;
import dev.boundpermit.verifier.store.ConsumeStore;
import dev.boundpermit.verifier.store.ConsumeStoreException;
import dev.boundpermit.verifier.store.JdbcConsumeStore;
import dev.boundpermit.verifier.store.MemoryConsumeStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.util.ClassUtils;

/** The store that the properties name. */
@Configuration(proxyBeanMethods = false)
final class StoreConfiguration {
  /** It waits for Flyway or Liquibase, which may be the ones to create the tables. */
  @Bean
  @ConditionalOnMissingBean({ConsumeStore.class, PermitVerifier.class})
  ConsumeStore permitStore(
      PermitProperties properties, ObjectProvider<DataSource> dataSource, BeanFactory beans) {
    String store = Objects.toString(properties.store(), "");
    JdbcConsumeStore.Builder jdbc =
        JdbcConsumeStore.builder()
            .retention(properties.retention())
            .createTables(properties.createTables());
    if (store.equals("datasource")) {
      // Boot 3 and 4 have the annotation that would say this in different places.
      Stream.of("flywayInitializer", "liquibase", "dataSourceScriptDatabaseInitializer")
          .filter(beans::containsBean)
          .forEach(beans::getBean);
      return byProduct(
          jdbc,
          dataSource.getIfUnique(
              () -> {
                throw new IllegalStateException(
                    "boundpermit.store is datasource, and there is no one DataSource bean");
              }));
    } else if (DatabaseUrls.sqliteFile(store).isPresent()) {
      return jdbc.sqlite(DatabaseUrls.sqliteFile(store).orElseThrow());
    } else if (DatabaseUrls.isRedis(store)) {
      if (!ClassUtils.isPresent(
          "dev.boundpermit.redis.RedisConsumeStore", getClass().getClassLoader())) {
        throw new IllegalStateException(
            "boundpermit.store: Redis needs the dependency dev.boundpermit:permit-store-redis");
      }
      return Redis.connect(store, properties);
    } else if (store.equals("memory")) {
      System.getLogger("dev.boundpermit")
          .log(
              System.Logger.Level.WARNING,
              "The store is in memory: after a restart, or on another node, a used permit works again.");
      return MemoryConsumeStore.create();
    }
    throw new IllegalStateException(
        "boundpermit.store must be datasource, jdbc:sqlite:FILE, a redis:// URL or memory");
  }

  private static ConsumeStore byProduct(JdbcConsumeStore.Builder jdbc, DataSource source) {
    String product;
    try (Connection connection = source.getConnection()) {
      product = connection.getMetaData().getDatabaseProductName();
    } catch (SQLException e) {
      throw new ConsumeStoreException(
          "boundpermit.store is datasource, which gives no connection: " + e.getMessage(), e);
    }
    return switch (product) {
      case "PostgreSQL" -> jdbc.postgres(source);
      case "MySQL", "MariaDB" -> jdbc.mysql(source);
      default ->
          throw new IllegalStateException(
              "boundpermit.store is datasource, which must be PostgreSQL, MySQL or MariaDB, and leads to "
                  + product);
    };
  }

  /** Loaded only if it is used. */
  private static final class Redis {
    static ConsumeStore connect(String url, PermitProperties properties) {
      return RedisConsumeStore.builder()
          .retention(properties.retention())
          .assumeDurable(properties.assumeDurable())
          .connect(url);
    }
  }
}
