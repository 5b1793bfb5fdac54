import picocolors from 'picocolors';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { redact } from '../../diagnostics/secrets.ts';
import type { Io, Output } from '../io.ts';
import type { CommonOptions } from '../options.ts';
import { formatDiagnostic } from './code-frame.ts';

export type Colors = ReturnType<typeof picocolors.createColors>;

/** All output passes through here, which is where secrets are hidden. */
export class Printer {
  readonly colors: Colors;
  readonly json: boolean;
  readonly quiet: boolean;
  /** Whether a person is watching, so that lines can be redrawn. */
  readonly live: boolean;
  private readonly io: Io;
  private readonly debug: boolean;
  private readonly showsWarnings: boolean;
  private readonly errorColors: Colors;
  private footer: readonly string[] = [];

  constructor(io: Io, { quiet, debug, logLevel, logFormat, useColors }: CommonOptions) {
    const colorsFor = ({ isTTY }: Output): Colors =>
      picocolors.createColors(useColors ?? (isTTY === true && !io.env['NO_COLOR'] && io.env['TERM'] !== 'dumb'));
    this.io = io;
    this.json = logFormat === 'json';
    this.debug = debug === true || logLevel === 'debug';
    this.quiet = quiet === true || (logLevel !== undefined && logLevel !== 'debug' && logLevel !== 'info');
    this.showsWarnings = logLevel !== 'error' && logLevel !== 'none';
    this.live = io.stdout.isTTY === true && io.env['TERM'] !== 'dumb' && !this.json && !this.quiet;
    this.colors = colorsFor(io.stdout);
    this.errorColors = colorsFor(io.stderr);
  }

  /** Of the terminal. A pipe takes lines of any length. */
  get width(): number {
    return this.io.stdout.columns || Infinity;
  }

  /** What the command was called for. */
  result(text: string): void {
    this.write(this.io.stdout, text);
  }

  /** Progress. Under `--log-format json`, `details` go into the event. */
  info(text: string, event = 'message', details: object = {}): void {
    if (!this.quiet)
      this.write(this.io.stdout, this.json ? this.eventOf('info', event, { message: text, ...details }) : text);
  }

  /** A remark that must not get into a result that is piped on. */
  aside(text: string): void {
    if (!this.quiet) this.write(this.io.stderr, this.json ? this.eventOf('info', 'message', { message: text }) : text);
  }

  /** Part of the report of a failure, such as a test's sample rows. */
  failure(text: string, event = 'message', details: object = {}): void {
    const stream = this.quiet ? this.io.stderr : this.io.stdout;
    this.write(stream, this.json ? this.eventOf('error', event, { message: text, ...details }) : text);
  }

  /** The same for what deserves a look but fails nothing. Under `--quiet` it goes to stderr, for cron to mail. */
  warning(text: string, event = 'message', details: object = {}): void {
    if (!this.showsWarnings) return;
    const stream = this.quiet ? this.io.stderr : this.io.stdout;
    this.write(stream, this.json ? this.eventOf('warning', event, { message: text, ...details }) : text);
  }

  diagnostics(diagnostics: readonly Diagnostic[]): void {
    for (const diagnostic of diagnostics) {
      const { severity = 'error', location, ...rest } = diagnostic;
      if (severity === 'warning' && !this.showsWarnings) continue;
      if (this.json) {
        const place = { file: location?.file, line: location?.line, column: location?.column };
        this.write(
          this.quiet ? this.io.stderr : this.io.stdout,
          this.eventOf(severity, 'diagnostic', { ...rest, ...place }),
        );
      } else {
        this.write(this.io.stderr, `${formatDiagnostic(diagnostic, this.errorColors)}\n`);
      }
    }
  }

  /** Prints what a template has logged. */
  log(message: string, level: 'debug' | 'info' | 'print' | 'warning'): void {
    if (level === 'warning') this.diagnostics([{ code: 'template-warning', message, severity: 'warning' }]);
    else if (level === 'print') this.result(message);
    else if (level === 'info' || this.debug) this.info(message, 'log');
  }

  /** Lines that stay below all other output until they are replaced. Each must fit in `width`. */
  setFooter(lines: readonly string[]): void {
    if (!this.live) return;
    const erase = this.footer.length > 0 ? `\u001B[${this.footer.length}F\u001B[J` : '';
    this.footer = lines;
    this.io.stdout.write(erase + lines.map((line) => `${redact(line)}\n`).join(''));
  }

  private eventOf(level: string, event: string, details: object): string {
    return JSON.stringify({ time: new Date().toISOString(), level, event, ...details }, (_, value: unknown) =>
      typeof value === 'string' ? redact(value) : value,
    );
  }

  private write(stream: Output, text: string): void {
    const { footer } = this;
    if (footer.length > 0) this.setFooter([]);
    stream.write(`${redact(text)}\n`);
    if (footer.length > 0) this.setFooter(footer);
  }
}
