models:
  - name: customers
    description: Every version of every customer, with personal data masked.
    data_tests:
      - scd2_history: {unique_key: customer_id}
    columns:
      - name: phone
        description: The first three digits, or NULL if the number isn't valid.

  - name: daily_orders
    description: What each customer ordered on each day.
    columns:
      - name: customer_id
        data_tests: [not_null]

  - name: customer_features
    description: A row for each day, customer and attribute that has a value.
    data_tests:
      - unique_combination: {columns: [dt, customer_id, attr_key]}
