policies:
  - action_type: tool.refund
    tier: 2
    dry_run: false
    no_undo: a refund cannot be taken back
    bounds:
      required: [order, dollars]
      optional: [on_behalf_of]
      numeric: {dollars: {min: 1, max: 500}}
    cost: {at: dollars, currency: USD}
    limits:
      - {name: daily, window: day, amount: {USD: 2000}}
    approval:
      - when: {cost_above: {USD: 100}}
  - {action_type: tool.status, tier: 1, dry_run: false, read_only: true, bounds: {optional: [order]}}
  - {action_type: tool.close, tier: 1, dry_run: false, no_undo: it is final, bounds: {required: [order]}}
  - {action_type: tool.pay, tier: 1, dry_run: false, no_undo: it is final, bounds: {required: [amount]}}
