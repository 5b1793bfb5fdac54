// The programs whose work is to run another command.
import { unknownIn } from '../symbols.ts';
import { takeInput, type Context } from './context.ts';

const RUNS_HIVE = /\b(?:hive|beeline|spark\d?-sql|sqoop)\s/;

/** The commands that it runs, each as its words. Undefined for a use that isn't understood. */
type Runner = (args: readonly string[], context: Context) => string[][] | undefined;

/** The place of the first argument that is neither a flag nor the value of one. */
function firstOperand(args: readonly string[], valued: RegExp): number {
  const at = args.findIndex((arg, index) => !arg.startsWith('-') && !valued.test(args[index - 1] ?? ''));
  return at < 0 ? args.length : at;
}

const withShell: Runner = (args) =>
  args.includes('-c') ? [['sh', '-c', args[args.indexOf('-c') + 1] ?? '']] : undefined;

const flock: Runner = (args, context) => {
  const command = args.slice(firstOperand(args, /^(?:-\w*[wE]|--timeout|--wait)$/) + 1);
  if (command[0] === '-c') return withShell(command, context);
  return command.length > 0 ? [command] : [];
};

const ssh: Runner = (args, context) => {
  const command = args.slice(firstOperand(args, /^-[pilFo]$/) + 1).join(' ');
  const readsInput = /^(?:(?:ba)?sh(?: -s)?)?$/.test(command);
  if (!RUNS_HIVE.test(readsInput ? (context.input?.text ?? '') : command)) return undefined;
  return [['sh', '-c', readsInput ? (takeInput(context) ?? '') : command]];
};

const xargs: Runner = (args, context) => {
  const start = firstOperand(args, /^-[InP]$/);
  const [flags, command] = [args.slice(0, start).join(' '), args.slice(start)];
  const text = context.input?.text ?? '';
  if (!/^(?:-[InP] ?\S+ ?|-[rt] ?)*$/.test(flags) || unknownIn(text) || /['"\\]/.test(text)) return undefined;
  takeInput(context);
  const [, mark] = /-I ?(\S+)/.exec(flags) ?? [];
  if (mark !== undefined)
    return (text.match(/\S.*/g) ?? []).map((line) => command.map((word) => word.split(mark).join(line)));
  const items = text.match(/\S+/g) ?? [];
  const size = Number(/-n ?([1-9]\d*)/.exec(flags)?.[1] ?? Math.max(items.length, 1));
  return Array.from({ length: Math.ceil(items.length / size) }, (_, at) => [
    ...(command.length > 0 ? command : ['echo']),
    ...items.slice(at * size, (at + 1) * size),
  ]);
};

export const RUNNERS: ReadonlyMap<string, Runner> = new Map(
  Object.entries({ flock, runuser: withShell, ssh, su: withShell, xargs }),
);
