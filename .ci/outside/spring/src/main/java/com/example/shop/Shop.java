package com.example.shop;

import dev.boundpermit.verifier.Verified;
import java.util.Map;
import java.util.UUID;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;

/** A service that the starter protects. It prints its URL once it has started. */
@SpringBootApplication
@RestController
public class Shop {
  public static void main(String[] args) {
    String port =
        SpringApplication.run(Shop.class, args).getEnvironment().getProperty("local.server.port");
    System.out.println("http://127.0.0.1:" + port + "/v1/transfers");
  }

  @PostMapping("/v1/transfers")
  @ResponseStatus(HttpStatus.CREATED)
  Map<String, String> transfer(Verified verified) {
    return Map.of(
        "transfer", UUID.randomUUID().toString(), "payee", verified.action().string("payee"));
  }
}
