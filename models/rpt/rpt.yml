models:
  - name: rpt_nshop_category_channel
    description: Sales from the first day up to dt, for every mix of category and channel.
    data_tests:
      - unique_combination: {columns: [group_id, category_code, pay_channel, dt]}
    columns:
      - name: group_id
        description: 0 by category and channel, 1 by category, 2 by channel, 3 in total.
      - name: active_days
        description: The days on which there were sales.
