# Every setting that 0.1.0 reads.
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
effects:
  money: {min_tier: 2, caps: {daily_rate: 50, eur_day: 900, eur_month: 5000.00}}
  outside: {min_tier: 3}
  label: {}
