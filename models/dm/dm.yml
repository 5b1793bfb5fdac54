models:
  - name: dm_nshop_sales_to_date
    description: Sales from the first day up to dt, rolled up.
    data_tests:
      - unique_combination: {columns: [group_id, sale_date, category_code, pay_channel, dt]}
    columns:
      - name: group_id
        description: 0 by day, category and channel, 1 by day and category, 3 by day, 7 in total.
      - name: sale_date
        description: The day of the sales, where dt is the day of the report.
