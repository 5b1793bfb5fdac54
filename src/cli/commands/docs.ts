import { join } from 'node:path';
import { InvalidArgumentError, Option } from 'commander';
import picocolors from 'picocolors';
import { type Diagnostic, WhError } from '../../diagnostics/diagnostic.ts';
import type { SiteData } from '../../site/data.ts';
import type { CommandSpec } from '../call.ts';
import { withItsEnvironment } from '../environment.ts';
import { EXIT } from '../io.ts';
import { environmentOption, wholeNumber } from '../options.ts';
import { formatDiagnostic } from '../report/code-frame.ts';
import { listed } from '../report/text.ts';

const PAGE = 'index.html';
const HIGHEST_PORT = 65_535;

export const generate: CommandSpec = {
  examples: ['wh docs generate'],
  // Scripts written for dbt pass this, and what it asks for is always so.
  options: () => [environmentOption(), new Option('--static').hideHelp()],
  async run(call) {
    const [{ describeWarehouse }, { toJson, toPage }, { writeTargetFile }, { writeManifest }] = await Promise.all([
      import('../../site/describe.ts'),
      import('../../site/page.ts'),
      import('../../workspace/target-files.ts'),
      import('../../artifacts/index.ts'),
    ]);
    const workspace = await withItsEnvironment(await call.workspace());
    const { data, errors } = await describeWarehouse(workspace, { format });
    if (errors.length > 0) call.warn([...errors, lacksColumns(data)].map((each) => ({ ...each, severity: 'warning' })));
    writeTargetFile(workspace.project, PAGE, toPage(toJson(data), { live: false }));
    if (call.options.writeJson !== false) {
      writeManifest(
        workspace,
        data.nodes.map(({ id, compiled }) => ({ node: workspace.graph.node(id), sql: compiled })),
      );
      await (await import('../../artifacts/catalog.ts')).writeCatalog(workspace).catch((error: unknown) => {
        if (!(error instanceof WhError)) throw error;
        call.out.aside(`catalog.json wasn't written. ${error.message}`);
      });
    }
    if (data.notice !== undefined) call.out.aside(data.notice);
    const path = join(workspace.project.targetPath, PAGE);
    call.out.info(`Wrote ${path}`, 'site', { path });
    return EXIT.done;
  },
};

export const serve: CommandSpec<{ port: number }> = {
  examples: ['wh docs serve', 'wh docs serve --port 9000'],
  options: () => [
    new Option('--port <number>', 'the port on 127.0.0.1; 0 for any free one').default(8080).argParser(portNumber),
    environmentOption(),
    new Option('--no-browser').hideHelp(),
  ],
  async run(call) {
    const { serveSite } = await import('../../site/serve.ts');
    const { out } = call;
    await serveSite(await withItsEnvironment(await call.workspace()), {
      projectOptions: call.projectOptions,
      port: call.options.port,
      signal: call.io.signal,
      onListening: (url) =>
        out.quiet ? out.result(url) : out.info(`Serving ${url} (Ctrl-C stops)`, 'serving', { url }),
      onUpdate: () => out.info('Updated the site.', 'site'),
      onErrors: (errors) => out.diagnostics(errors),
      format,
    });
    return EXIT.done;
  },
};

function format(errors: readonly Diagnostic[]): string {
  return errors.map((error) => formatDiagnostic(error, picocolors.createColors(false))).join('\n\n');
}

function lacksColumns({ nodes }: SiteData): Diagnostic {
  const names = nodes.filter((node) => node.lacksColumns).map(({ label }) => label);
  return {
    code: 'incomplete-site',
    message: `Because of this, the site may lack columns of ${listed(names)}, personal ones among them.`,
    hint: 'Correct the SQL and generate the site again. Until then it shows the error above every page.',
  };
}

function portNumber(text: string): number {
  const port = wholeNumber(0)(text);
  if (port > HIGHEST_PORT) throw new InvalidArgumentError(`The highest port is ${HIGHEST_PORT}.`);
  return port;
}
