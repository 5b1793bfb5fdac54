models:
  - name: dwd_nshop_actlog_launch
    description: Launches of the app.
    columns:
      - name: launch_time_segment
        description: By the local hour, 1 for 0 to 6, 2 for 7 to 12, 3 for 13 to 18 and 4 for 19 to 23.
        data_tests:
          - accepted_values: {values: ['1', '2', '3', '4']}

  - name: dwd_nshop_actlog_pdtview
    description: Views of a web or native page.
    columns:
      - name: target_id
        description: What was viewed. NULL if the log doesn't say.

  - name: dwd_nshop_actlog_pdtsearch
    description: Search results, with a row for each product that was shown.
    columns:
      - name: target_id
        description: The product. A search that found nothing has one row, with the empty string.
        data_tests: [not_null]

  - name: dwd_actlog_product_comment
    description: Clicks with which a customer follows a shop.
    columns:
      - name: target_id
        description: The shop.

  - name: dwd_nshop_orders_details
    description: >-
      Order lines that were created, ordered and paid for on one day. An order first paid after midnight is on no day.
    columns:
      - name: pay_count
        description: The payments made for the order on that day.
      - name: product_price
        description: The price on the order line, which may not be the product's price now.
    data_tests:
      - expression: {expression: pay_count >= 1}

  - name: dwd_nshop_releasedatas
    description: Advertisement views that led to a product's page, with a row for each customer who uses the device.
    columns:
      - name: release_product
        description: The product on that page.
        data_tests: [not_null]
