import { registerSecret } from '../../diagnostics/secrets.ts';
import type { SparkTarget } from '../../project/spark-target.ts';
import type { Engine, EngineOptions } from '../engine.ts';
import { sparkDialect } from './dialect.ts';

export function sparkEngine(target: SparkTarget, options: EngineOptions): Engine {
  registerSecret(target.password ?? '');
  return {
    dispatchNames: ['spark'],
    dialect: sparkDialect(target),
    lacks: {
      external: 'Make it a table: on Spark, every table is a folder of files that others can read.',
      constraints: 'State them as tests, which run before the rows are published.',
      'custom materializations': 'Use a built-in kind, whose rows wh can test before it publishes them.',
      grants: "Give access to the whole database with the cluster's own tools.",
    },
    async open(openOptions) {
      const { openWarehouse } = await import('./warehouse.ts');
      return openWarehouse(target, { ...options, ...openOptions });
    },
  };
}
