policies:
  - action_type: transfer
    tier: 2
    dry_run: false
    compensating_command: refund
    bounds:
      required: [account, payee, amount_eur]
      strict_params: false
    present_bound: https://payments.example
    bound_permit_action_type: payments.transfer/1
