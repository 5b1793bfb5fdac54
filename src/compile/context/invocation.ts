// What a command was asked to do, under dbt's names.
import { join } from 'node:path';
import { dependOn } from '../../cache/index.ts';
import type { Data } from '../../project/data.ts';
import { fromJs, Tuple, type Dict, type Value } from '../../template/index.ts';
import type { Setup } from '../setup.ts';

const OFF = `cache_selected_only defer empty fail_fast favor_state macro_debugging quiet send_anonymous_usage_stats
  store_failures strict_mode
  require_all_warnings_handled_by_warn_error require_batched_execution_for_custom_microbatch_strategy
  require_nested_cumulative_type_params require_ref_searches_node_package_before_root require_unique_project_resource_names
  require_yaml_configuration_for_mf_time_spines skip_nodes_if_on_run_start_fails state_modified_compare_vars
  state_modified_compare_more_unrendered_values validate_macro_args version_check`;

const ON = `introspect partial_parse populate_cache print require_explicit_package_overrides_for_builtin_materializations
  require_generic_test_arguments_property require_resource_names_without_spaces source_freshness_run_project_hooks
  static_parser use_colors write_json`;

const LISTS = ['select', 'exclude', 'resource_types', 'exclude_resource_types'];

function each(names: string, value: boolean | null): Data {
  return Object.fromEntries(names.split(/\s+/).map((name) => [name, value]));
}

/** `invocation_args_dict`. As in dbt, a flag without a default is absent until it is given. */
export function invocationArguments({ project, invocation }: Setup): Dict {
  dependOn('call');
  const given = fromJs({
    ...each(OFF, false),
    ...each(ON, true),
    indirect_selection: 'eager',
    log_format: 'default',
    log_level: 'info',
    log_path: join(project.root, 'logs'),
    printer_width: 80,
    warn_error_options: { error: [], warn: [], silence: [] },
    ...project.flags,
    which: invocation.command,
    full_refresh: invocation.fullRefresh,
    project_dir: project.root,
    profiles_dir: project.profilesPath ?? project.root,
    vars: project.cliVars,
    ...invocation.flags,
  }) as Dict;
  for (const name of LISTS) given.set(name, new Tuple([given.get(name) ?? []].flat()));
  return given;
}

/** The same with every flag present, which is how `flags` and the runtime's `args` have them. */
export function allFlags(setup: Setup): Map<string, Value> {
  const unset = fromJs({
    ...each('debug log_cache_events use_experimental_parser', false),
    ...each('no_print target_path warn_error selector', null),
  }) as Dict;
  return new Map([...unset, ...invocationArguments(setup)] as [string, Value][]);
}
