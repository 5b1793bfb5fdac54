models:
  - name: ods_t_district
    description: Provinces, cities and districts as of the latest day.
    columns:
      - name: id
        data_tests:
          - unique: {config: {severity: warn}}
      - name: pid
        description: The id of the area that this one lies in.

  - name: ods_t_user_login
    description: >-
      Logins, each under the day it happened; the first day also holds all earlier ones. A logout that comes on a later
      day isn't picked up.
    columns:
      - name: id
        data_tests:
          - not_null: {config: {severity: warn}}

  - name: ods_t_store
    description: Stores that were created or updated on each day; the first day holds them all.
    data_tests:
      - unique_combination: {columns: [id, dt], config: {severity: warn}}
