second_admin: true
policies:
  - action_type: payments.transfer
    tier: 2
    dry_run: false
    dry_run_until: 2020-01-01T00:00:00Z
    compensating_command: payments.reverse
    undo_window_seconds: 600
    cost_param: amount_eur
    caps: {daily_rate: 20, eur_day: 500.00, eur_month: "4000"}
    effects: [money, label]
    param_effects:
      - {param: payee, pattern: "ext-.*", add_effects: [outside]}
      - param: callback
        add_effects: [outside, label]
        url:
          hosts: [partner.example, other.example]
          include_subdomains: true
          cidrs: [192.0.2.0/24]
          schemes: [https]
          opaque: {builtin: true, extra: [short.example]}
    bounds:
      required: [amount_eur, payee, callback]
      numeric: {amount_eur: {min: 0.01, max: 2000.00}}
      enum: {speed: [instant, usual]}
      strict_params: true
    present_bound: https://payments.example
    bound_permit_action_type: transfer
    currentness: status-checked
    confirmed_by: [{kty: OKP, crv: Ed25519, kid: recipient, x: 11qYAYKxCrfVS_7TyWQHOg7hcvPapiMlrwIaaPcHURo}]
    requires_step_up: false
    requires_external_authorization: false
    is_default_deny: false
  - {action_type: payments.reverse, tier: 3}
  - action_type: payments.refund
    tier: 2
    dry_run: false
    no_undo: a refund cannot be taken back
    callers: [support, night-shift]
    bounds:
      required: [customer, /amount/value, /amount/currency]
      optional: [country, quantity]
      numeric: {/amount/value: {max: 2000000}, quantity: {min: 1}}
    cost: {at: /amount/value, currency_at: /amount/currency}
    limits:
      - {name: agent-day, per: [caller], window: day, amount: {USD: "10000.00", JPY: "1500000"}}
      - {name: customer, per: [caller, /customer], window: 30d, calls: 3}
    approval:
      - when: {cost_above: {USD: "200.00", JPY: "30000"}}
      - when: [{at: quantity, above: 10}, {at: country, one_of: [KP, 7]}]
        count: 2
        from: finance
        expires: 24h
      - when: {at: country, none_of: [DE, FR]}
  - {action_type: fees.waive, tier: 3, cost: {at: fee, currency: USD}, bounds: {strict_params: false}}
  - {action_type: tool.lookup, tier: 1, dry_run: false, read_only: true, tool_definition: '{"name": "lookup"}'}
effects:
  mail: {limits: [{name: all, window: month, calls: 900}]}
  money: {min_tier: 2, caps: {daily_rate: 50, eur_day: 900, eur_month: 5000.00}}
  outside: {min_tier: 3}
  label: {}
