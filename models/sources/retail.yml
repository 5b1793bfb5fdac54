sources:
  - name: retail
    description: A platform for local stores. Each file is a whole table as it stood at the end of the day.
    tables:
      - name: t_district
        description: Provinces, cities and districts, as a tree.
        path: "{{ var('raw_dir') }}/retail/t_district/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: code, data_type: string}
          - {name: name, data_type: string}
          - {name: pid, data_type: int}
          - {name: alias, data_type: string}

      - name: t_user_login
        description: Logins.
        path: "{{ var('raw_dir') }}/retail/t_user_login/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: login_user, data_type: string}
          - {name: login_type, data_type: string}
          - {name: client_id, data_type: string}
          - {name: login_time, data_type: string}
          - {name: login_ip, data_type: string, meta: {pii: ip}}
          - {name: logout_time, data_type: string}

      - name: t_store
        description: Stores.
        path: "{{ var('raw_dir') }}/retail/t_store/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: user_id, data_type: string}
          - {name: store_avatar, data_type: string}
          - {name: address_info, data_type: string}
          - {name: name, data_type: string}
          - {name: store_phone, data_type: string, meta: {pii: phone}}
          - {name: province_id, data_type: int}
          - {name: city_id, data_type: int}
          - {name: area_id, data_type: int}
          - {name: mb_title_img, data_type: string}
          - {name: store_description, data_type: string}
          - {name: notice, data_type: string}
          - {name: is_pay_bond, data_type: tinyint}
          - {name: trade_area_id, data_type: string}
          - {name: delivery_method, data_type: tinyint}
          - {name: origin_price, data_type: "decimal(11,2)"}
          - {name: free_price, data_type: "decimal(11,2)"}
          - {name: store_type, data_type: int}
          - {name: store_label, data_type: string}
          - {name: search_key, data_type: string}
          - {name: end_time, data_type: string}
          - {name: start_time, data_type: string}
          - {name: operating_status, data_type: tinyint}
          - {name: create_user, data_type: string}
          - {name: create_time, data_type: string}
          - {name: update_user, data_type: string}
          - {name: update_time, data_type: string}
          - {name: is_valid, data_type: tinyint}
          - {name: state, data_type: string}
          - {name: idcard, data_type: string, meta: {pii: id_card}}
          - {name: deposit_amount, data_type: "decimal(11,2)"}
          - {name: delivery_config_id, data_type: string}
          - {name: aip_user_id, data_type: string}
          - {name: search_name, data_type: string}
          - {name: automatic_order, data_type: tinyint}
          - {name: is_primary, data_type: tinyint}
          - {name: parent_store_id, data_type: string}
