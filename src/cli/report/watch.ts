import { labelOf } from '../../compile/node.ts';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import type { RunRequest } from '../../run/request.ts';
import { recordRun } from '../../artifacts/run-log.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { BuildListener, WatchListener } from '../../watch/listener.ts';
import type { Preview } from '../../watch/preview.ts';
import { printPreview } from './preview.ts';
import type { Printer } from './printer.ts';
import { RunReport } from './run.ts';
import { duration, listed } from './text.ts';
import { warnIfUnwritten } from './unwritten.ts';

/** Each round goes below the last, so that the terminal's history keeps them all and a pipe reads the same. */
export class WatchReport implements WatchListener {
  private readonly out: Printer;
  private readonly keepsLog: boolean;
  private start = performance.now();
  private hasBuilt = false;

  constructor(out: Printer, keepsLog: boolean) {
    this.out = out;
    this.keepsLog = keepsLog;
  }

  changed(paths: readonly string[]): void {
    const { out } = this;
    this.start = performance.now();
    this.hasBuilt = false;
    const what = paths.length === 0 ? 'trying again' : listed(paths);
    const heading = `\n${out.colors.dim(`── ${new Date().toTimeString().slice(0, 8)}`)} ${out.colors.bold(what)}`;
    out.info(out.json ? what : heading, 'change', { files: paths });
  }

  diagnostics(diagnostics: readonly Diagnostic[]): void {
    this.out.diagnostics(diagnostics);
  }

  remark(text: string): void {
    this.out.info(this.out.colors.yellow(text));
  }

  building({ project, invocation }: Workspace, request: RunRequest): BuildListener {
    const { out, keepsLog } = this;
    this.hasBuilt = true;
    const report = new RunReport(out, request);
    return {
      planned: (plan) => report.planned(plan),
      started: (step) => report.started(step),
      ended: (step, outcomes) => report.ended(step, outcomes),
      close: () => report.close(),
      finish(result) {
        report.finish(result);
        if (keepsLog) warnIfUnwritten(out, () => recordRun(project, invocation, result));
      },
    };
  }

  previewed(preview: Preview): void {
    printPreview(this.out, preview);
  }

  settled({ failing, isBroken }: Parameters<WatchListener['settled']>[0]): void {
    const { out } = this;
    const names = failing.map(labelOf);
    const seconds = (performance.now() - this.start) / 1000;
    const parts = [
      isBroken ? out.colors.red('Stopped by the error above.') : !this.hasBuilt && 'Nothing to build.',
      names.length > 0 && out.colors.red(`Failing: ${listed(names)}.`),
      out.colors.dim(`Watching for changes (${duration(seconds)}).`),
    ];
    const ok = !isBroken && names.length === 0;
    out.info(parts.filter(Boolean).join(' '), 'watching', { ok, failing: names, seconds });
  }
}
