models:
  - name: dwb_nshop_order_lines
    description: Order lines that weren't returned, with their product and customer.
    columns:
      - name: order_id
        data_tests: [not_null]
      - name: pay_channel
        description: offline for cash on delivery, and otherwise online.
        data_tests:
          - accepted_values: {values: [online, offline]}
      - name: line_amount
        description: The price on the line times its quantity.
