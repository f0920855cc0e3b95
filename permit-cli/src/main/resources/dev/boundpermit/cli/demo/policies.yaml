# What the shop's agents may do. An action that has no rule here is denied.
policies:
  # Suppliers' invoices. A transfer is final, so large ones go to finance.
  - action_type: payments.transfer
    tier: 2
    dry_run: false
    callers: [payables]
    no_undo: a transfer is final
    bounds:
      required: [payee, invoice, amount]
      numeric: {amount: {min: 1, max: 25000}}
    cost: {at: amount, currency: EUR}
    limits:
      - {name: company, window: month, amount: {EUR: 400000}}
      - {name: agent, per: [caller], window: day, amount: {EUR: 20000}}
    approval:
      - {when: {cost_above: {EUR: 2000}}, from: finance, expires: 24h}
      - {when: {cost_above: {EUR: 8000}}, count: 2, from: finance, expires: 24h}
    present_bound: https://payments.example
    bound_permit_action_type: payments.transfer/1
    confirmed_by: [RECIPIENT_KEY]

  # Refunds, which support's agents give by themselves.
  - action_type: payments.refund
    tier: 2
    dry_run: false
    callers: [support]
    no_undo: a refund cannot be taken back
    bounds:
      required: [customer, order, amount]
      numeric: {amount: {min: 1, max: 1000}}
    cost: {at: amount, currency: USD}
    limits:
      - {name: agent, per: [caller], window: day, amount: {USD: 2500}}
      - {name: customer, per: [customer], window: 7d, calls: 2}  # against repeated claims
    approval:
      - {when: {cost_above: {USD: 250}}, expires: 8h}
    present_bound: https://payments.example
    bound_permit_action_type: payments.refund/1
    confirmed_by: [RECIPIENT_KEY]

  - action_type: orders.read
    tier: 1
    dry_run: false
    read_only: true
    bounds: {required: [order]}
