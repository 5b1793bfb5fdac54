export type { Io, Output } from './cli/io.ts';
export { runCommand } from './cli/main.ts';
export type { Diagnostic } from './diagnostics/diagnostic.ts';
export { WhError } from './diagnostics/diagnostic.ts';
export { renderTemplate } from './template/index.ts';
