sources:
  - name: shopmall
    description: Event logs of the mall's app, kept as raw lines because some are damaged or repeated.
    tables:
      - name: app_open
        description: Starts of the app.
        path: "{{ var('raw_dir') }}/shopmall/app_open/dt={{ run_date }}/*.log"
        format: lines
        columns:
          - {name: line, data_type: string}

      - name: goods_click
        description: Clicks on a product.
        path: "{{ var('raw_dir') }}/shopmall/goods_click/dt={{ run_date }}/*.log"
        format: lines
        columns:
          - {name: line, data_type: string}

      - name: goods_item
        description: Visits to a product's page.
        path: "{{ var('raw_dir') }}/shopmall/goods_item/dt={{ run_date }}/*.log"
        format: lines
        columns:
          - {name: line, data_type: string}

      - name: goods_list
        description: Loads of a list of products.
        path: "{{ var('raw_dir') }}/shopmall/goods_list/dt={{ run_date }}/*.log"
        format: lines
        columns:
          - {name: line, data_type: string}

      - name: app_collapse
        description: Crashes.
        path: "{{ var('raw_dir') }}/shopmall/app_collapse/dt={{ run_date }}/*.log"
        format: lines
        columns:
          - {name: line, data_type: string}
