import { isData, type Data } from '../../project/data.ts';
import { nones } from '../config-data.ts';
import { mapping, shaped } from './shaped.ts';

interface MetricParameters {
  /** `type_params`, with every short form spelt out. */
  readonly data: Data;
  /** The measures that it names itself. */
  readonly measures: readonly Data[];
  /** The names of the metrics that it is made from. */
  readonly metrics: readonly unknown[];
}

export function metricParameters({ type, type_params: written }: Data): MetricParameters {
  const { expr, window, grain_to_date = null, ...given } = mapping(written);
  const measure = measureInput(given['measure']);
  const [numerator, denominator] = [metricInput(given['numerator']), metricInput(given['denominator'])];
  const metrics = [given['metrics'] ?? []].flat().map(metricInput);
  const conversion = conversionData(given['conversion_type_params']);
  const cumulative = { window, grain_to_date, ...mapping(given['cumulative_type_params']) };
  const data = {
    measure,
    input_measures: [],
    numerator,
    denominator,
    expr: typeof expr === 'string' || typeof expr === 'number' ? String(expr) : null,
    window: windowData(window),
    grain_to_date,
    metrics,
    conversion_type_params: conversion,
    cumulative_type_params:
      type === 'cumulative' ? { ...shaped(CUMULATIVE, cumulative), window: windowData(cumulative.window) } : null,
    metric_aggregation_params: null,
  };
  return {
    data,
    measures: [measure, conversion?.['base_measure'], conversion?.['conversion_measure']].filter(isData),
    metrics: [numerator, denominator, ...metrics].filter(isData).map(({ name }) => name),
  };
}

const CUMULATIVE = { window: null, grain_to_date: null, period_agg: 'first', metric: null };

export function filterData(filter: unknown): Data | null {
  if (filter === undefined || filter === null) return null;
  return { where_filters: [filter].flat().map((sql) => ({ where_sql_template: sql })) };
}

/** Reads a window that is written like `7 days`. */
function windowData(window: unknown): Data | null {
  const [, count, granularity] = typeof window === 'string' ? (/^(\d+)\s+(\w+?)s?$/.exec(window) ?? []) : [];
  return granularity === undefined ? null : { count: Number(count), granularity: granularity.toLowerCase() };
}

/** An input is a name, or a mapping that has one. */
function input(written: unknown, defaults: Data): Data | null {
  if (written === undefined || written === null) return null;
  const given = isData(written) ? written : { name: written };
  return shaped(
    { ...nones('name filter alias'), ...defaults },
    {
      ...given,
      filter: filterData(given['filter']),
      offset_window: windowData(given['offset_window']),
    },
  );
}

function measureInput(written: unknown): Data | null {
  return input(written, { join_to_timespine: false, fill_nulls_with: null });
}

function metricInput(written: unknown): Data | null {
  return input(written, nones('offset_window offset_to_grain'));
}

function conversionData(written: unknown): Data | null {
  if (!isData(written)) return null;
  return {
    ...shaped({ ...nones('entity constant_properties'), calculation: 'conversion_rate' }, written),
    base_measure: measureInput(written['base_measure']),
    conversion_measure: measureInput(written['conversion_measure']),
    window: windowData(written['window']),
  };
}
