import { expect, it } from 'vitest';
import { built, valuesIn } from '../../publishing/support.ts';
import { DAILY } from '../../support/days.ts';
import { type GetSpark, SparkProject } from './project.ts';

const log = (columns: string) => ({ 'models/log.sql': `{{ config(${DAILY}) }} select ${columns}` });

export function environments(spark: GetSpark) {
  it('builds a change in a schema of its own, over the earlier days of production', async () => {
    const project = new SparkProject(
      spark(),
      {
        ...log('1 as n'),
        'models/total.sql': "{{ config(materialized='table') }} select sum(n) as n from {{ ref('log') }}",
        'models/latest.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='id') }}
          select 1 as id, n from {{ ref('log') }} where dt = '{{ run_date }}'`,
      },
      { end_date: '2022-06-09' },
    );
    await project.ok('run');
    project.write(log("10 as n, 'x' as note"));
    expect(await built(project, 'run --env dev')).toEqual(['latest 2022-06-09', 'log 2022-06-09', 'total']);
    const everything = `select n, note from {{ ref('log') }} union all select n, 'total' from {{ ref('total') }}
      union all select n, 'latest' from {{ ref('latest') }} order by 1, 2`;
    expect(await valuesIn(project, 'dev', everything)).toEqual([
      [1, null],
      [1, 'latest'],
      [10, 'latest'],
      [10, 'x'],
      [11, 'total'],
    ]);
    expect(await project.values(`select n from ${project.schema}__env_dev.total`)).toEqual([[11]]);
    expect(await project.values("select n from {{ ref('total') }}")).toEqual([[2]]);

    const { tables } = JSON.parse((await project.ok('diff --env dev --select log --output json')).stdout);
    expect(tables).toMatchObject([
      { columns: { added: [{ name: 'note' }] }, sums: [{ column: 'n', before: 1, after: 10 }] },
    ]);
    expect((await project.ok('env ls')).stdout).toMatch(/^dev +current +3 tables/);
    await project.ok('run --select log');
    expect((await project.ok('env ls')).stdout).toMatch(/^dev +outdated/);
    await project.ok('env drop dev');
    expect(await project.values(`show databases like '*${project.schema}__env*'`)).toEqual([]);
  });
}
