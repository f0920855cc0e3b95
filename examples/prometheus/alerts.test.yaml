# Run with: promtool test rules alerts.test.yaml
# Each case has one series a minute, and asks which alerts fire before and after its cause.
rule_files: [alerts.yaml]
tests:
  - name: a node that stays down
    interval: 1m
    input_series:
      - series: 'up{job="boundpermit-proxy"}'
        values: 1 0 1 0x9
      - series: 'up{job="other"}'
        values: 0x12
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 3m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 6m
        exp_samples:
          - {labels: '{alertname="PermitNodeDown"}', value: 1}

  - name: a store that fails raises one alert, and not two
    interval: 1m
    input_series:
      - series: 'boundpermit_ready{instance="a"}'
        values: 1 0x12
      - series: 'boundpermit_healthy{instance="a", check="store"}'
        values: 0x13
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 2m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="PermitNodeNotReady"}', value: 1}

  - name: the first outcome that is unknown or not stored
    interval: 1m
    input_series:
      - series: 'boundpermit_conclusions_total{outcome="effected", stored="true"}'
        values: 0+100x9
      - series: 'boundpermit_conclusions_total{outcome="effect-unknown", read_only="false", stored="false"}'
        values: 0 0 0 1x6
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 2m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="PermitOutcomeUnknown"}', value: 1}
          - {labels: '{alertname="PermitOutcomeNotStored"}', value: 1}

  - name: a read whose outcome is unknown and not stored
    interval: 1m
    input_series:
      - series: 'boundpermit_conclusions_total{outcome="effect-unknown", read_only="true", stored="false"}'
        values: 0 0 0 1x6
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 4m, exp_samples: []}

  - name: a lost audit event
    interval: 1m
    input_series:
      - series: 'boundpermit_audit_events_lost_total'
        values: 0 0 0 1x6
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 2m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 4m
        exp_samples:
          - {labels: '{alertname="PermitAuditEventsLost"}', value: 1}

  - name: the kill switch, while another node cannot read it
    interval: 1m
    input_series:
      - series: 'boundpermit_kill_switch_engaged{instance="a"}'
        values: 0 0 1x6
      - series: 'boundpermit_kill_switch_engaged{instance="b"}'
        values: NaN NaN NaN NaN
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 1m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 3m
        exp_samples:
          - {labels: '{alertname="PermitKillSwitchOn"}', value: 1}

  - name: a webhook endpoint falls behind, and later an event has its last attempt
    interval: 1m
    input_series:
      - series: 'boundpermit_webhook_delay_seconds{instance="a", endpoint="bot"}'
        values: 0+60x9 0x3
      - series: 'boundpermit_webhook_events_failed{instance="a", endpoint="bot"}'
        values: 0x9 1x3
      - series: 'boundpermit_healthy{instance="a", check="webhooks"}'
        values: 1 1 0x11
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 5m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="PermitWebhookBehind"}', value: 1}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 12m
        exp_samples:
          - {labels: '{alertname="PermitWebhookFailed"}', value: 1}

  - name: checks that leave a node ready
    interval: 1m
    input_series:
      - series: 'boundpermit_ready{instance="a"}'
        values: 1x12
      - series: 'boundpermit_healthy{instance="a", check="trust-file"}'
        values: 1 0x11
      - series: 'boundpermit_healthy{instance="a", check="key-sets"}'
        values: 1 0x11
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 1m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="PermitTrustNotReloaded"}', value: 1}
          - {labels: '{alertname="PermitCheckFailing"}', value: 1}

  - name: one request in a hundred fails, and then one in ten
    interval: 1m
    input_series:
      - series: 'boundpermit_requests_total{status="201"}'
        values: 0+100x30
      - series: 'boundpermit_requests_total{status="503"}'
        values: 0+1x14 25+11x15
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 14m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 28m
        exp_samples:
          - {labels: '{alertname="PermitRequestsFailing"}', value: 1}

  - name: refusals of anyone, and then of an agent
    interval: 1m
    input_series:
      - series: 'boundpermit_checks_seconds_count{outcome="refused", step="1", reason="malformed"}'
        values: 0+1000x20
      - series: 'boundpermit_checks_seconds_count{outcome="refused", step="9", reason="action-mismatch"}'
        values: 0x9 5+5x10
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 9m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="PermitAgentRefused"}', value: 1}

  - name: a certificate with a week and an hour left
    interval: 1m
    input_series:
      - series: 'boundpermit_tls_certificate_expiry_timestamp_seconds'
        values: 608400x130
    promql_expr_test:
      - {expr: 'count by (alertname) (ALERTS{alertstate="firing"})', eval_time: 110m, exp_samples: []}
      - expr: 'count by (alertname) (ALERTS{alertstate="firing"})'
        eval_time: 125m
        exp_samples:
          - {labels: '{alertname="PermitCertificateExpiring"}', value: 1}
