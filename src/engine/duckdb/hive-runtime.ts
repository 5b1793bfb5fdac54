import { DuckDBScalarFunction, VARCHAR, type DuckDBConnection } from '@duckdb/node-api';
import { messageOf } from '../../diagnostics/diagnostic.ts';
import { callRuntime, RUNTIME_FUNCTION } from '../../hive/index.ts';

/** Adds the function that translated HiveQL calls for what SQL can't do. All connections to the database see it. */
export function addHiveRuntime(connection: DuckDBConnection): void {
  const runtime = DuckDBScalarFunction.create({
    name: RUNTIME_FUNCTION,
    varArgsType: VARCHAR,
    returnType: VARCHAR,
    mainFunction(call, input, output) {
      try {
        for (const [at, row] of input.getRows().entries()) {
          const [name = '', ...args] = row as string[];
          output.setItem(at, row.includes(null) ? null : callRuntime(name, args));
        }
        output.flush();
      } catch (error) {
        call.setError(messageOf(error));
      }
    },
  });
  connection.registerScalarFunction(runtime);
  runtime.destroySync();
}
