package dev.boundpermit.benchmarkapi;

import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/**
 * Takes a transfer and does nothing with it. The profile, permit or dpop, says what protects it.
 */
@SpringBootApplication(proxyBeanMethods = false)
@RestController
public final class TransferApi {
  private TransferApi() {}

  /** Takes Spring's settings. */
  public static void main(String[] args) {
    SpringApplication.run(TransferApi.class, args);
  }

  @PostMapping("/v1/transfers")
  @ResponseStatus(HttpStatus.CREATED)
  Map<String, Integer> transfer(@RequestBody Map<String, @Nullable Object> order) {
    return Map.of("members", order.size());
  }
}
