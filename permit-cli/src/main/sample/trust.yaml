# With request.http, the check from which the launcher learns what classes to share.
audience: https://payments.example
action_types:
  payments.transfer/1:
    route: POST /v1/transfers
issuers:
  - issuer: https://issuer.example
    keys: [{"kty":"OKP","crv":"Ed25519","kid":"6umzSoK10JU4CO3UlF4rjnOYRJWaeIhV2_PVM6F5gNU","x":"_pJ7NDzHSqrS7Ln6YP9rw71q1JlWMqakEmDkcJcneG8"}]
    may_grant:
      payments.transfer/1: [{at: /amount_eur, min: "0.01", max: "1000.00"}]
presenter_keys: [{"kty":"OKP","crv":"Ed25519","kid":"RRCtgHrgmwelXoTSvLokxlncFLtB1FhyveJjIZ0wI_o","x":"DO69b8o2iTo8j3zD3zEQlFoANkciicWsnPGYLhIxjWE"}]
