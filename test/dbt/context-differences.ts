/** The paths that end in one of these names. */
function among(start: string, names: string) {
  return new RegExp(`^${start}\\.(?:${names.trim().split(/\s+/).join('|')})$`);
}

/** Every way in which what a template can reach differs from dbt. The test fails on any other, and on one that has ended. */
export const KNOWN_DIFFERENCES: [why: string, paths: RegExp][] = [
  [
    "These are the inner parts of dbt's own materializations, whose work wh does in its own code.",
    among(
      'context.has',
      `
      _split_part_negative adapter_macro build_config_dict build_ref_function build_snapshot_staging_table
      build_snapshot_table build_source_function call_dcl_statements can_clone_table check_time_data_types
      collect_freshness collect_freshness_custom_sql context_macro_stack copy_grants create_csv_table
      create_or_replace_clone create_or_replace_view drop_indexes_on_relation drop_materialized_view
      duckdb_escape_comment external_location format_columns format_row formatted_scalar_function_args_sql
      function function_execute_build_sql get_aggregate_function_create_replace_signature
      get_aggregate_function_volatility_specifier get_alter_materialized_view_as_sql get_batch_size
      get_binding_char get_catalog get_catalog_for_single_relation get_catalog_relations get_create_backup_sql
      get_create_index_sql get_create_intermediate_sql get_create_materialized_view_as_sql get_csv_sql
      get_dbt_valid_to_current get_dcl_statement_list get_drop_backup_sql get_drop_index_sql get_expected_sql
      get_fixture_sql get_formatted_aggregate_function_args get_function_language_specifier
      get_function_python_options get_grant_sql get_incremental_insert_overwrite_sql
      get_incremental_microbatch_sql get_insert_overwrite_merge_sql get_list_of_column_names
      get_materialized_view_configuration_changes get_relation_last_modified get_relations
      get_rename_intermediate_sql get_rename_materialized_view_sql get_rename_table_sql get_rename_view_sql
      get_replace_materialized_view_sql get_replace_table_sql get_replace_view_sql get_revoke_sql
      get_seed_column_quoted_csv get_show_grant_sql get_show_indexes_sql get_show_sql
      get_snapshot_get_time_data_type get_true_sql get_unit_test_sql get_updated_at_column_data_type
      handle_existing_table load_agate_table load_csv_rows materialization_clone_default
      materialization_external_duckdb materialization_function_default materialization_materialized_view_default
      materialization_seed_default materialization_table_function_duckdb materialization_unit_default
      materialized_view_execute_build_sql materialized_view_execute_no_op materialized_view_get_build_sql
      materialized_view_setup materialized_view_teardown merge_clause_defaults metric
      normalize_incremental_predicates normalize_string_or_list post_snapshot py_script_comment py_script_postfix
      py_write_table refresh_materialized_view render_write_options reset_csv_table resolve_model_name return
      scalar_function_body_sql scalar_function_create_replace_signature_sql scalar_function_sql
      scalar_function_volatility_sql snapshot_check_all_get_existing_columns snapshot_merge_sql
      snapshot_staging_table store_relation strategy_dispatch submit_python_job
      support_multiple_grantees_per_dcl_statement table_columns_and_constraints unique_key_fields
      unique_key_is_not_null unique_key_is_null unique_key_join_on unsupported_volatility_warning
      validate_dict_field validate_ducklake_restrictions validate_fixture_rows validate_merge_clause_list
      validate_merge_clauses validate_merge_config validate_sql validate_string_field validate_string_list_field
      write_to_file`,
    ),
  ],
  [
    'These methods serve only those macros.',
    among(
      'adapter.has',
      `
      assert_valid_snapshot_target_given_strategy batch_id_for_model build_catalog_relation
      convert_datetimes_to_strs external_read_location external_write_options get_catalog_integration
      get_partitions_metadata get_temp_relation_path parse_index run_sql_for_tests standardize_grants_dict
      store_relation valid_snapshot_target`,
    ),
  ],
  ["With these, agate's types read a file.", among('table.type.has', 'cast null_values test')],
  ["It takes dbt's Python objects.", /^relation\.has\.create_from$/],
  [
    "These methods of agate take Python's objects, write files, or do what SQL does.",
    among(
      'table.has',
      `
      aggregate bins compute denormalize homogenize join merge normalize pivot print_bars print_html to_csv
      to_json`,
    ),
  ],
  [
    "These flags are about dbt's own logs, caches and cloud.",
    among(
      'invocation_args_dict',
      `
      show show_all_deprecations include_saved_query export_saved_queries upload_to_artifacts_ingest_api
      show_resource_report log_format_file log_level_file log_file_max_bytes use_colors_file use_fast_test_edges
      partial_parse_file_diff`,
    ),
  ],
  ['wh has these also when they are false.', among('invocation_args_dict', 'fail_fast store_failures full_refresh')],
  ['The command is wh.', /^invocation_args_dict\.invocation_command$/],
  ['wh keeps the text of a description, and not which blocks it came from.', /^graph\..*\.doc_blocks$/],
  ['wh compares contracts themselves, and needs no hash of them.', /^graph\..*\.contract\.checksum$/],
  ["In wh a model's versions inherit its date.", /^graph\.model\.shop\.prices\.v1\.deprecation_date$/],
  [
    'A Python model is given all its settings, so nothing lists those that it reads.',
    /^graph\..*\.(config|meta)_keys_(used|defaults)$/,
  ],
  [
    "dbt fills in defaults among a source's or a metric's settings as written.",
    /^graph\.(source|metric)\..*\.unrendered_config(\.|$)/,
  ],
  ["It is dbt's own bookkeeping.", /^graph\.source\..*\._event_status$/],
  [
    'wh also knows the column of a test that names it among its arguments.',
    /^graph\.test\.shop\.above_outside.*\.column_name$/,
  ],
  [
    "In wh a source's tests inherit the tags under its table's config too.",
    /^graph\.test\.shop\.source_not_null.*\.tags$/,
  ],
  ["The message of an error or of a skipped node is wh's own.", /^results\.model\.shop\.(after_)?broken\.message$/],
  ['wh also counts the rows of a model.', /^results\.(model|snapshot)\..*\.adapter_response\.rows_affected$/],
  ["A model that fails a test isn't published, and that is an error.", /^results\.model\.shop\.outside\./],
  [
    'wh writes no target/run, and keeps no list of the ephemeral models in a select.',
    /^results\..*\.node\.(build_path|extra_ctes(_injected)?)$/,
  ],
  ['dbt adds the macros of its own test materialization.', /^results\.test\..*\.node\.depends_on\.macros$/],
  ['wh drops the blank lines at the end of a select.', /^results\.test\.shop\.two_rows\.node\.compiled_code$/],
  ['The result of a unit test has no SQL.', /^results\.unit_test\..*\.attributes$/],
  ["Saved queries are in graph, but aren't selected.", /^(results\.saved_query\.|selected_resources$)/],
  ["A hook's node is as in the manifest, where it is counted from 0.", /^start\.model\.(index|created_at)$/],
];
