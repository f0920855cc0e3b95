audience: https://payments.example
action_types:
  payments.transfer/1:
    # As callers write it, with the prefix that nginx strips.
    route: POST /pay/v1/accounts/{account}/transfers
issuers:
  - issuer: https://issuer.example
    keys: [$ISSUER_KEY]
    may_grant:
      payments.transfer/1: [{at: /amount_eur, min: "0.01", max: "1000.00"}]
presenter_keys: [$AGENT_KEY]
