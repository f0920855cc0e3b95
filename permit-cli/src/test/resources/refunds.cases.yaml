zone: America/New_York
start: 2030-03-04T09:00
principals:
  agent-1: {role: decide, groups: [support]}
  agent-2: {role: decide, groups: [support]}
  sales-bot: {role: decide}
  lead: {role: approve}
  finance-1: {role: approve, groups: [finance]}
  finance-2: {role: admin, groups: [finance]}
cases:
  - name: only support may ask
    steps:
      - decide: payments.refund
        by: sales-bot
        params: &small {customer: c-1, amount: {value: 20.50, currency: USD}}
        expect: {decision: denied, reason: caller_not_allowed}
  - name: three refunds in thirty days
    steps:
      - {decide: payments.refund, params: *small, repeat: 3, after: 1d, expect: permitted}
      - decide: payments.refund
        by: agent-2
        params: *small
        after: 27d 23h 59m 59s
        expect:
          decision: denied
          reason: rate_exhausted
          budget:
            name: payments.refund.customer
            dimension: calls
            window: 30d
            limit: 3
            consumed: 3
            remaining: 0
            window_resets_at: 2030-04-04T14:00:00Z
      - {decide: payments.refund, params: *small, after: 1s, expect: permitted}
  - name: a day's budget
    steps:
      - decide: payments.refund
        params: {customer: c-$n, amount: {value: 200, currency: USD}}
        repeat: 50
        expect: permitted
      - decide: payments.refund
        params: *small
        label: refused
        expect: {decision: denied, budget: {remaining: "0.00"}}
      - {decide: payments.refund, params: *small, by: agent-2, expect: permitted}
      - {decide: payments.refund, params: *small, at: 2030-03-04T23:59, expect: denied}
      - {decide: payments.refund, params: *small, at: 2030-03-05, expect: permitted}
      - {report: last, outcome: failure, no_effect: true, expect: failed}
      - {report: last, outcome: success, expect: refused}
  - name: two people from finance
    steps:
      - decide: payments.refund
        params: &large {customer: c-1, amount: {value: "5000.01", currency: USD}}
        label: large
        expect:
          decision: proposed
          needs: [{count: 1}, {count: 2, from: finance}]
      - {grant: large, by: agent-1, expect: refused}
      - {grant: large, by: lead, expect: pending}
      - {grant: large, by: finance-1, expect: pending}
      - {grant: large, by: finance-1, expect: refused}
      - {resume: large, expect: proposed}
      - {grant: large, by: finance-2, after: 23h, expect: granted}
      - {resume: large, expect: permitted}
      - {report: large, outcome: success, expect: executed}
      - {decide: payments.refund, params: *large, after: 1d, expect: proposed}
      - {deny: last, by: lead, expect: denied}
      - {resume: last, expect: {decision: denied, reason: approval_denied}}
      - {decide: payments.refund, params: *large, expect: proposed}
      - {cancel: last, expect: cancelled}
