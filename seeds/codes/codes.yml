seeds:
  - name: nshop_action
    description: What a line of the action log records.
  - name: nshop_event_type
    description: The gesture behind an action.
  - name: nshop_order_status
    description: How an order ended.
    config:
      column_types: {code: int}
  - name: nshop_pay_type
    description: How an order was paid for.
  - name: nshop_pay_nettype
    description: The network over which an order was paid for.
