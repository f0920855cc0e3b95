# Alerts for the proxy, the decider and the status list server. They expect the name of each scrape
# job to start with "boundpermit". docs/operations.md says what to do about each.
groups:
  - name: boundpermit
    rules:
      - alert: PermitNodeDown
        expr: up{job=~"boundpermit.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} does not answer."}

      - alert: PermitNodeNotReady
        expr: boundpermit_ready == 0
        for: 2m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} cannot serve requests. /readyz has the cause."}

      # One is enough, so these have no "for". A request of a read-only type never needs an operator.
      - alert: PermitOutcomeUnknown
        expr: sum by (job) (increase(boundpermit_conclusions_total{outcome="effect-unknown", read_only!="true"}[15m])) > 0
        labels: {severity: critical}
        annotations: {summary: "An action may or may not have run. Run permit store list."}

      - alert: PermitOutcomeNotStored
        expr: sum by (job) (increase(boundpermit_conclusions_total{stored="false", read_only!="true"}[15m])) > 0
        labels: {severity: critical}
        annotations: {summary: "The store did not take an action's outcome. Run permit store list."}

      - alert: PermitAuditEventsLost
        expr: increase(boundpermit_audit_events_lost_total[15m]) > 0
        labels: {severity: critical}
        annotations: {summary: "The audit log of {{ $labels.instance }} has lost events."}

      - alert: PermitKillSwitchOn
        expr: max by (job) (boundpermit_kill_switch_engaged) == 1
        labels: {severity: critical}
        annotations: {summary: "The decider denies every action."}

      - alert: PermitTrustNotReloaded
        expr: boundpermit_healthy{check="trust-file"} == 0
        for: 1m
        labels: {severity: critical}
        annotations: {summary: "{{ $labels.instance }} still uses its earlier trust file."}

      # Every node reports the same backlog, which is in their database.
      - alert: PermitWebhookBehind
        expr: max by (job, endpoint) (boundpermit_webhook_delay_seconds) > 300
        labels: {severity: warning}
        annotations: {summary: "The webhook endpoint {{ $labels.endpoint }} is more than five minutes behind."}

      - alert: PermitWebhookFailed
        expr: max by (job, endpoint) (boundpermit_webhook_events_failed) > 0
        labels: {severity: warning}
        annotations: {summary: "Events for the webhook endpoint {{ $labels.endpoint }} have had their last attempt."}

      - alert: PermitCheckFailing
        expr: boundpermit_healthy{check!~"trust-file|webhooks"} == 0 unless ignoring (check) boundpermit_ready == 0
        for: 5m
        labels: {severity: warning}
        annotations: {summary: "The check {{ $labels.check }} fails on {{ $labels.instance }}."}

      - alert: PermitRequestsFailing
        expr: >
          sum by (job) (rate(boundpermit_requests_total{status=~"5.."}[5m]))
            / sum by (job) (rate(boundpermit_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations: {summary: "More than 5% of requests get a 5xx answer."}

      # Anyone can fail the first eight steps. Passing them takes a permit and its agent's key.
      - alert: PermitAgentRefused
        expr: >
          sum by (job, reason) (increase(boundpermit_checks_seconds_count{outcome="refused", step=~"9|1[0-3]"}[15m])) > 10
        labels: {severity: warning}
        annotations: {summary: "An agent with a permit is often refused as {{ $labels.reason }}."}

      - alert: PermitCertificateExpiring
        expr: boundpermit_tls_certificate_expiry_timestamp_seconds - time() < 7 * 24 * 3600
        for: 1h
        labels: {severity: warning}
        annotations: {summary: "The certificate of {{ $labels.instance }} expires within a week."}
