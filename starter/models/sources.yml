sources:
  - name: shop
    tables:
      - name: customers
        description: The customers that were added or changed on each day.
        path: "feeds/customers/dt={{ run_date }}/*.csv"
        columns:
          - {name: customer_id, data_type: bigint}
          # A model that outputs one of these three unmasked isn't published.
          - {name: name, data_type: string, meta: {pii: name}}
          - {name: phone, data_type: string, meta: {pii: phone}}
          - {name: email, data_type: string, meta: {pii: email}}
          - {name: city, data_type: string}
          - {name: changed_at, data_type: timestamp}

      - name: orders
        description: The orders of each day.
        path: "feeds/orders/dt={{ run_date }}/*.csv"
        columns:
          - {name: order_id, data_type: bigint}
          - {name: customer_id, data_type: bigint}
          - name: amount
            data_type: decimal(12,2)
            data_tests:
              - expression: {expression: amount >= 0}
