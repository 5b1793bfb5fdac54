sources:
  - name: nshop
    description: A marketplace. Its logs arrive by day and its tables as one export. Times are in epoch milliseconds.
    tables:
      - name: useractlog
        description: What customers did in the app. extinfo holds JSON, which may be cut short.
        path: "{{ var('raw_dir') }}/nshop/useractlog/dt={{ run_date }}/*.jsonl"
        columns:
          - {name: customer_id, data_type: string}
          - {name: device_num, data_type: string}
          - {name: device_type, data_type: string}
          - {name: os, data_type: string}
          - {name: os_version, data_type: string}
          - {name: manufacturer, data_type: string}
          - {name: carrier, data_type: string}
          - {name: network_type, data_type: string}
          - {name: area_code, data_type: string}
          - name: action
            data_type: string
            data_tests:
              - relationships: {to: ref('nshop_action'), field: code, config: {severity: warn}}
          - name: event_type
            data_type: string
            data_tests:
              - relationships: {to: ref('nshop_event_type'), field: code, config: {severity: warn}}
          - {name: extinfo, data_type: string}
          - {name: duration, data_type: int}
          - {name: ct, data_type: bigint}

      - name: releasedatas
        description: Views of advertisements. release_params is a URL query string.
        path: "{{ var('raw_dir') }}/nshop/releasedatas/dt={{ run_date }}/*.jsonl"
        columns:
          - {name: device_num, data_type: string}
          - {name: device_type, data_type: string}
          - {name: os, data_type: string}
          - {name: os_version, data_type: string}
          - {name: manufacturer, data_type: string}
          - {name: area_code, data_type: string}
          - {name: release_sid, data_type: string}
          - {name: release_session, data_type: string}
          - {name: release_sources, data_type: string}
          - {name: release_params, data_type: string}
          - {name: ct, data_type: bigint}

      - name: orders
        description: Orders.
        path: "{{ var('raw_dir') }}/nshop/orders.csv"
        columns:
          - {name: order_id, data_type: string}
          - name: order_status
            data_type: int
            data_tests:
              - relationships: {to: ref('nshop_order_status'), field: code, config: {severity: warn}}
          - {name: customer_id, data_type: string}
          - {name: consignee_zipcode, data_type: string}
          - name: pay_type
            data_type: string
            data_tests:
              - relationships: {to: ref('nshop_pay_type'), field: code, config: {severity: warn}}
          - name: pay_nettype
            data_type: string
            data_tests:
              - relationships: {to: ref('nshop_pay_nettype'), field: code, config: {severity: warn}}
          - {name: district_money, data_type: "decimal(10,1)"}
          - {name: shipping_money, data_type: "decimal(10,1)"}
          - {name: payment_money, data_type: "decimal(10,1)"}
          - {name: order_ctime, data_type: bigint}

      - name: order_detail
        description: The lines of orders.
        path: "{{ var('raw_dir') }}/nshop/order_detail.csv"
        columns:
          - {name: order_detail_id, data_type: string}
          - {name: order_id, data_type: string}
          - {name: product_id, data_type: string}
          - {name: product_cnt, data_type: int}
          - {name: product_price, data_type: "decimal(10,1)"}
          - {name: weighing_cost, data_type: "decimal(10,1)"}
          - {name: is_activity, data_type: int}
          - {name: order_detail_ctime, data_type: bigint}

      - name: pay_records
        description: Payments. An order can have several.
        path: "{{ var('raw_dir') }}/nshop/pay_records.csv"
        columns:
          - {name: pay_id, data_type: string}
          - {name: order_id, data_type: string}
          - {name: pay_ctime, data_type: bigint}

      - name: customer
        description: Customers. Several can share a device.
        path: "{{ var('raw_dir') }}/nshop/customer.csv"
        columns:
          - {name: customer_id, data_type: string}
          - {name: customer_device_num, data_type: string}
          - {name: customer_gender, data_type: int}

      - name: product
        description: Products.
        path: "{{ var('raw_dir') }}/nshop/product.csv"
        columns:
          - {name: product_code, data_type: string}
          - {name: product_name, data_type: string}
          - {name: category_code, data_type: string}
          - {name: supplier_code, data_type: string}
          - {name: product_price, data_type: "decimal(10,1)"}

      - name: page
        description: Pages of the app. One of type 4 shows the product that page_target names.
        path: "{{ var('raw_dir') }}/nshop/page.csv"
        columns:
          - {name: page_code, data_type: string}
          - {name: page_type, data_type: string}
          - {name: page_target, data_type: string}
