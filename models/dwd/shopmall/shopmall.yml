models:
  - name: dwd_app_open
    description: Starts of the app. As in all five logs, damaged lines and a day's repeated lines are left out.
    columns:
      - &uid
        name: uid
        description: The id of a gmall user.
      - &did
        name: did
        description: The device. Events without one are left out.
        data_tests: [not_null]

  - name: dwd_goods_click
    description: Clicks on a product.
    columns: [*uid, *did]

  - name: dwd_goods_item
    description: Visits to a product's page, and how long they lasted.
    columns: [*uid, *did]

  - name: dwd_goods_list
    description: Loads of a list of products.
    columns: [*uid, *did]

  - name: dwd_app_collapse
    description: Crashes of the app.
    columns: [*uid, *did]
