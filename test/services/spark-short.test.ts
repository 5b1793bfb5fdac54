import { expect, test } from 'vitest';
import { source, SparkProject } from './spark/project.ts';
import { startSpark } from './spark/server.ts';

const home = process.env['SPARK_HOME'] ?? '';
const TODAY = "from {{ source('raw', 'feed') }} where dt = '{{ run_date }}'";

test.skipIf(home === '')(
  'on Spark, a corrected day gives what it gives on DuckDB, and a bad one is not published',
  { timeout: 600_000 },
  async ({ onTestFinished }) => {
    const spark = await startSpark(home);
    onTestFinished(() => spark.stop());
    const files = {
      'models/raw.yml': source('feed', { path: 'raw/{{ run_date }}.csv' }),
      'models/levels.sql': `{{ config(materialized='snapshot', strategy='changes', unique_key='id') }} select id, level ${TODAY}`,
      'models/levels.yml': 'models: [{name: levels, columns: [{name: level, tests: [not_null]}]}]',
      'raw/2022-06-08.csv': 'id,level\n1,bronze\n',
      'raw/2022-06-09.csv': 'id,level\n1,gold\n',
    };
    const project = new SparkProject(spark, files, { end_date: '2022-06-09' });
    await project.onBoth('run');
    await project.write({ 'raw/2022-06-08.csv': 'id,level\n1,silver\n2,gold\n' }).onBoth('run');
    expect((await project.write({ 'raw/2022-06-09.csv': 'id,level\n1,\n' }).wh('run')).code).toBe(1);
    await project.expectSame("ref('levels')");
    await project.expectNoWorkLeft();
  },
);
