models:
  - name: dws_nshop_sales_daily
    description: Each day's sales at four levels.
    data_tests:
      - unique_combination: {columns: [group_id, supplier_code, category_code, pay_channel, dt]}
    columns:
      - name: group_id
        description: >-
          3 by supplier, 4 by category and channel, 6 by channel, 7 in total. Only this tells a total from a category
          that is NULL.
      - name: order_count
        description: Distinct orders. An order can count in several rows, so these don't add up.
      - name: buyer_count
        description: Distinct customers.
