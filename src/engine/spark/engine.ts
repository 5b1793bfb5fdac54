import { registerSecret } from '../../diagnostics/secrets.ts';
import type { SparkTarget } from '../../project/spark-target.ts';
import type { Engine, EngineOptions } from '../engine.ts';
import { sparkDialect } from './dialect.ts';

export function sparkEngine(target: SparkTarget, options: EngineOptions): Engine {
  registerSecret(target.password ?? '');
  return {
    dispatchNames: ['spark'],
    dialect: sparkDialect(target),
    searchSchema: target.schema,
    sharesSchemas: true,
    lacks: {
      external: 'Make it a table: on Spark, every table is a folder of files that others can read.',
      constraints: 'State them as tests, which run before the rows are published.',
      'custom materializations': 'Use a built-in kind, whose rows wh can test before it publishes them.',
      'custom strategies': 'Use append, merge, delete+insert, insert_overwrite or microbatch.',
      indexes: 'Use partition_by, and a unique test.',
      'Python models': 'Write it in SQL.',
      'table functions': 'Make it a view or a macro.',
      grants: "Give access to the whole database with the cluster's own tools.",
    },
    async open(openOptions) {
      const { openWarehouse } = await import('./warehouse.ts');
      return openWarehouse(target, { ...options, ...openOptions });
    },
    async environments() {
      const { SparkEnvironments } = await import('./environments.ts');
      return new SparkEnvironments(target, options);
    },
  };
}
