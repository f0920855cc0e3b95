package dev.boundpermit.example.payments;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;

/** Starts the service. Its folder must have {@code trust.yaml} and {@code recipient.jwk}. */
@SpringBootApplication(proxyBeanMethods = false)
public final class PaymentsApplication {
  private PaymentsApplication() {}

  /** Takes Spring's settings, of which {@code --spring.datasource.url} is needed. */
  public static void main(String[] args) {
    SpringApplication.run(PaymentsApplication.class, args);
  }
}
