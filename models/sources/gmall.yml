sources:
  - name: gmall
    description: An online mall. Every feed but user_info is a full export of a table, made each day.
    tables:
      - name: user_info
        description: Changes to users as Maxwell captures them, in no order. The first day also has a copy of every user.
        path: "{{ var('raw_dir') }}/gmall/user_info/dt={{ run_date }}/*.jsonl"
        columns:
          - {name: type, data_type: string}
          - {name: ts, data_type: bigint, description: The time of the change in epoch seconds.}
          - name: data
            description: The whole row after the change.
            data_type: >-
              struct(id string, name string, phone_num string, email string, user_level string,
              birthday string, gender string, create_time string, operate_time string)
          - {name: data.name, meta: {pii: name}}
          - {name: data.phone_num, meta: {pii: phone}}
          - {name: data.email, meta: {pii: email}}
          - name: old
            description: In an update, the earlier values of the fields that changed.
            data_type: >-
              struct(id string, name string, phone_num string, email string, user_level string,
              birthday string, gender string, create_time string, operate_time string)
          - {name: old.name, meta: {pii: name}}
          - {name: old.phone_num, meta: {pii: phone}}
          - {name: old.email, meta: {pii: email}}

      - name: sku_info
        description: Stock-keeping units, the things that can be bought.
        path: "{{ var('raw_dir') }}/gmall/sku_info/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: spu_id, data_type: string}
          - {name: price, data_type: "decimal(16,2)"}
          - {name: sku_name, data_type: string}
          - {name: sku_desc, data_type: string}
          - {name: weight, data_type: "decimal(16,2)"}
          - {name: tm_id, data_type: string}
          - {name: category3_id, data_type: string}
          - {name: is_sale, data_type: tinyint}
          - {name: create_time, data_type: string}

      - name: spu_info
        description: Product lines, each sold as several SKUs.
        path: "{{ var('raw_dir') }}/gmall/spu_info/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: spu_name, data_type: string}

      - name: base_category3
        description: The narrowest categories.
        path: "{{ var('raw_dir') }}/gmall/base_category3/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: name, data_type: string}
          - {name: category2_id, data_type: string}

      - name: base_category2
        description: The middle categories.
        path: "{{ var('raw_dir') }}/gmall/base_category2/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: name, data_type: string}
          - {name: category1_id, data_type: string}

      - name: base_category1
        description: The widest categories.
        path: "{{ var('raw_dir') }}/gmall/base_category1/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: name, data_type: string}

      - name: base_trademark
        description: Brands.
        path: "{{ var('raw_dir') }}/gmall/base_trademark/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: tm_name, data_type: string}

      - name: sku_attr_value
        description: Attributes by which shoppers filter SKUs. Rows can repeat.
        path: "{{ var('raw_dir') }}/gmall/sku_attr_value/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: sku_id, data_type: string}
          - {name: attr_id, data_type: string}
          - {name: value_id, data_type: string}
          - {name: attr_name, data_type: string}
          - {name: value_name, data_type: string}

      - name: sku_sale_attr_value
        description: Attributes that shoppers choose between, such as colour. Rows can repeat.
        path: "{{ var('raw_dir') }}/gmall/sku_sale_attr_value/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: sku_id, data_type: string}
          - {name: sale_attr_id, data_type: string}
          - {name: sale_attr_value_id, data_type: string}
          - {name: sale_attr_name, data_type: string}
          - {name: sale_attr_value_name, data_type: string}

      - name: base_province
        description: Provinces.
        path: "{{ var('raw_dir') }}/gmall/base_province/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: name, data_type: string}
          - {name: region_id, data_type: string}
          - {name: area_code, data_type: string}
          - {name: iso_code, data_type: string}
          - {name: iso_3166_2, data_type: string}

      - name: base_region
        description: Groups of provinces.
        path: "{{ var('raw_dir') }}/gmall/base_region/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: region_name, data_type: string}

      - name: base_dic
        description: The names of codes. A code is unique only under its parent.
        path: "{{ var('raw_dir') }}/gmall/base_dic/dt={{ run_date }}/*.csv"
        columns:
          - {name: dic_code, data_type: string}
          - {name: dic_name, data_type: string}
          - {name: parent_code, data_type: string}

      - name: coupon_info
        description: Coupons.
        path: "{{ var('raw_dir') }}/gmall/coupon_info/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: coupon_name, data_type: string}
          - {name: coupon_type, data_type: string}
          - {name: condition_amount, data_type: "decimal(16,2)"}
          - {name: condition_num, data_type: bigint}
          - {name: activity_id, data_type: string}
          - {name: benefit_amount, data_type: "decimal(16,2)"}
          - {name: benefit_discount, data_type: "decimal(16,2)"}
          - {name: create_time, data_type: string}
          - {name: range_type, data_type: string}
          - {name: limit_num, data_type: bigint}
          - {name: taken_count, data_type: bigint}
          - {name: start_time, data_type: string}
          - {name: end_time, data_type: string}
          - {name: operate_time, data_type: string}
          - {name: expire_time, data_type: string}

      - name: activity_info
        description: Sales campaigns.
        path: "{{ var('raw_dir') }}/gmall/activity_info/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: activity_name, data_type: string}
          - {name: activity_type, data_type: string}
          - {name: activity_desc, data_type: string}
          - {name: start_time, data_type: string}
          - {name: end_time, data_type: string}
          - {name: create_time, data_type: string}

      - name: activity_rule
        description: The discounts that a campaign gives.
        path: "{{ var('raw_dir') }}/gmall/activity_rule/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: activity_id, data_type: string}
          - {name: activity_type, data_type: string}
          - {name: condition_amount, data_type: "decimal(16,2)"}
          - {name: condition_num, data_type: bigint}
          - {name: benefit_amount, data_type: "decimal(16,2)"}
          - {name: benefit_discount, data_type: "decimal(16,2)"}
          - {name: benefit_level, data_type: string}

      - name: promotion_pos
        description: Places in the app where a promotion can appear.
        path: "{{ var('raw_dir') }}/gmall/promotion_pos/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: pos_location, data_type: string}
          - {name: pos_type, data_type: string}
          - {name: promotion_type, data_type: string}
          - {name: create_time, data_type: string}
          - {name: operate_time, data_type: string}

      - name: promotion_refer
        description: Channels that bring shoppers in.
        path: "{{ var('raw_dir') }}/gmall/promotion_refer/dt={{ run_date }}/*.csv"
        columns:
          - {name: id, data_type: string}
          - {name: refer_name, data_type: string}
          - {name: create_time, data_type: string}
          - {name: operate_time, data_type: string}
