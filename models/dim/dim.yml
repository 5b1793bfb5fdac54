models:
  - name: dim_user_zip
    description: Every version of every user, with name, phone and e-mail masked. Of a day's changes the last one counts.
    data_tests:
      - scd2_history: {unique_key: id}
    columns:
      - name: id
        data_tests: [not_null]
      - name: name
        description: The first character, then *.
      - name: phone_num
        description: The first three digits, then *. NULL if the number isn't valid.
      - name: email
        description: "*@, then the domain. NULL if the address isn't valid."
      - name: start_date
        description: The first day of this version.
      - name: end_date
        description: The last day of this version, or 9999-12-31 while it is current.
      - name: dt
        description: The same as end_date, so that current users are one partition.

  - name: dim_sku_full
    description: Each day's SKUs, with their product line, categories, brand and attributes.
    data_tests:
      - unique_combination: {columns: [id, dt], config: {severity: warn}}
    columns:
      - name: id
        data_tests:
          - not_null: {config: {severity: warn}}
      - name: sku_attr_values
        description: The distinct attributes by which shoppers filter. NULL if there are none.
      - name: sku_sale_attr_values
        description: The distinct attributes that shoppers choose between. NULL if there are none.

  - name: dim_province_full
    description: Each day's provinces, with their region.
    data_tests:
      - unique_combination: {columns: [id, dt], config: {severity: warn}}

  - name: dim_coupon_full
    description: Each day's coupons, with the names of their codes.
    data_tests:
      - unique_combination: {columns: [id, dt], config: {severity: warn}}
    columns:
      - name: benefit_rule
        description: The offer as shoppers read it, such as 满100.00元减5.50元. NULL if a figure is missing.

  - name: dim_activity_full
    description: Each day's discount rules, with their campaign.
    data_tests:
      - unique_combination: {columns: [activity_rule_id, dt], config: {severity: warn}}
    columns:
      - name: activity_id
        description: NULL if the rule names a campaign that doesn't exist.
      - name: activity_type_code
        description: The type of the rule, which may differ from that of its campaign.
      - name: benefit_rule
        description: The offer as shoppers read it, such as 打9.00折. NULL if a figure is missing.

  - name: dim_promotion_pos_full
    description: Each day's places for promotions.
    data_tests:
      - unique_combination: {columns: [id, dt], config: {severity: warn}}

  - name: dim_promotion_refer_full
    description: Each day's channels that bring shoppers in.
    data_tests:
      - unique_combination: {columns: [id, dt], config: {severity: warn}}
