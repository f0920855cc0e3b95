server:
  address: 127.0.0.1
  tomcat.max-keep-alive-requests: -1
---
spring:
  config.activate.on-profile: permit
  autoconfigure.exclude:
    - org.springframework.boot.autoconfigure.security.servlet.SecurityAutoConfiguration
    - org.springframework.boot.autoconfigure.security.oauth2.resource.servlet.OAuth2ResourceServerAutoConfiguration
boundpermit:
  trust: file:trust.yaml
  store: memory
  confirmation-key: file:recipient.jwk
---
# Spring Security takes DPoP by default, and remembers the proofs' ids in memory.
spring:
  config.activate.on-profile: dpop
  autoconfigure.exclude: dev.boundpermit.spring.PermitAutoConfiguration
  security.oauth2.resourceserver.jwt.jws-algorithms: ES256
