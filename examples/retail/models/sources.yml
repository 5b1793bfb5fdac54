sources:
  - name: retail
    description: A platform for local stores. Types and comments come from the server.
    connection: "{{ env_var('RETAIL_URL') }}"
    tables:
      - name: t_district
        load: full
        columns:
          - {name: id, data_tests: [unique]}

      - name: t_user_login
        load: new
        created_at: login_time
        columns:
          - {name: id, data_tests: [unique]}

      - name: t_store
        load: changed
        created_at: create_time
        updated_at: update_time
        data_tests:
          - unique_combination: {columns: [id, dt]}
