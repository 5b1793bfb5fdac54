models:
  - name: feature_user_main
    description: The users for whom features are kept on each day, who are those with a valid phone number.
    data_tests:
      - unique_combination: {columns: [user_id, dt]}

  - name: feature_commodity_main
    description: The SKUs for which features are kept on each day, which are those on sale.
    columns:
      - name: commodity_id
        data_tests:
          - not_null: {config: {severity: warn}}

  - name: feature_step_profile
    description: The label base, from each user's masked profile on the day.
  - name: feature_step_click
    description: Part of the label behavior, from the day's clicks.
  - name: feature_step_stay
    description: Part of the label behavior, from the time spent on product pages.
  - name: feature_step_category_info
    description: Part of the label commodity, with the path of categories from the widest down.
  - name: feature_step_item_sku
    description: Part of the label commodity, from the SKU's own columns.

  - name: feature_user_item_info
    description: The long table of users, with a row for each day, user and attribute that has a value.
    columns:
      - name: label
        description: The group of attributes, base or behavior. Each can be rerun without the other.

  - name: feature_commodity_item_info
    description: The long table of SKUs, with a row for each day, SKU and attribute that has a value.
    columns:
      - name: label
        description: The group of attributes, commodity.

  - name: feature_log
    description: How well each attribute of the long tables is filled on each day.
    data_tests:
      - unique_combination: {columns: [attr_key, label, dt]}
    columns:
      - name: coverage
        description: The rows that the attribute has. One with none is absent.
      - name: update_time
        description: When a step of this label last wrote rows for this day.
