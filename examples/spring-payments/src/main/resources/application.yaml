boundpermit:
  trust: file:trust.yaml
  store: datasource
  confirmation-key: file:recipient.jwk
  public-origin: https://localhost:8443/pay
server:
  max-http-request-header-size: 32KB
  address: 127.0.0.1
spring:
  sql.init.mode: always
