// The programs that only change text, as far as scripts use them to build names and statements.
import { posixRegex } from './patterns.ts';

/** Undefined for a use that isn't understood. `read` gives the text of the named files, or else the standard input. */
type Filter = (args: readonly string[], read: (files: readonly string[]) => string) => string | undefined;

const ESCAPES: Readonly<Record<string, string>> = {
  n: '\n',
  t: '\t',
  r: '\r',
  a: '\x07',
  b: '\b',
  e: '\x1b',
  f: '\f',
  v: '\v',
  '\\': '\\',
};

/** `echo -e` needs a zero before the digits of a code. */
export function withEscapes(text: string, octal = /[0-7]{1,3}/): string {
  return text.replaceAll(
    new RegExp(String.raw`\\(?:(${octal.source})|x([\da-fA-F]{1,2})|(.))`, 'g'),
    (escape, code?: string, hex?: string, letter?: string) =>
      letter === undefined
        ? String.fromCharCode(code ? parseInt(code, 8) : parseInt(hex ?? '', 16))
        : (ESCAPES[letter] ?? escape),
  );
}

/** Undefined if there is a flag that is in neither list. */
function readFlags(
  args: readonly string[],
  plain: string,
  valued: string,
): { flags: Map<string, string[]>; rest: string[] } | undefined {
  const [flags, rest, left] = [new Map<string, string[]>(), [] as string[], [...args]];
  for (let arg; (arg = left.shift()) !== undefined;) {
    const letter = arg.charAt(1);
    if (arg === '--') rest.push(...left.splice(0));
    else if (!/^-[a-zA-Z]/.test(arg)) rest.push(arg);
    else if (valued.includes(letter))
      flags.set(letter, [...(flags.get(letter) ?? []), arg.slice(2) || (left.shift() ?? '')]);
    else if (!plain.includes(letter)) return undefined;
    else {
      flags.set(letter, []);
      if (arg.length > 2) left.unshift(`-${arg.slice(2)}`);
    }
  }
  return { flags, rest };
}

function linesOf(text: string): string[] {
  return text === '' ? [] : text.replace(/\n$/, '').split('\n');
}

function textOf(lines: readonly string[]): string {
  return lines.map((line) => `${line}\n`).join('');
}

const cut: Filter = (args, read) => {
  const { flags, rest = [] } = readFlags(args, '', 'cbdf') ?? {};
  const [list] = flags?.get('f') ?? flags?.get('c') ?? flags?.get('b') ?? [];
  if (!flags || list === undefined) return undefined;
  const separator = flags.has('f') ? (flags.get('d')?.[0] ?? '\t') : '';
  const isListed = (_: string, at: number): boolean =>
    list.split(',').some((range) => {
      const [from, to = from] = range.split('-');
      return at + 1 >= Number(from) && at + 1 <= Number(to || Infinity);
    });
  return textOf(
    linesOf(read(rest)).map((line) =>
      line.includes(separator) ? line.split(separator).filter(isListed).join(separator) : line,
    ),
  );
};

function charactersOf(set: string): string[] {
  const ranges = withEscapes(set)
    .replace('[:upper:]', 'A-Z')
    .replace('[:lower:]', 'a-z')
    .replace('[:space:]', ' \t\n\r');
  return Array.from(
    ranges.replaceAll(/(\w)-(\w)/g, (_, from: string, to: string) =>
      Array.from({ length: to.charCodeAt(0) - from.charCodeAt(0) + 1 }, (__, at) =>
        String.fromCharCode(from.charCodeAt(0) + at),
      ).join(''),
    ),
  );
}

const tr: Filter = (args, read) => {
  const { flags, rest = [] } = readFlags(args, 'd', '') ?? {};
  const [from, to = []] = rest.map(charactersOf);
  if (!flags || !from || from.join('').includes('[:')) return undefined;
  return Array.from(read([]), (each) =>
    from.includes(each) ? (to[from.indexOf(each)] ?? to.at(-1) ?? '') : each,
  ).join('');
};

const SED_COMMAND = /\s*(?:s(.)((?:\\.|(?!\1).)*)\1((?:\\.|(?!\1).)*)\1([gI]*)|\/((?:\\.|[^/])*)\/d)\s*;?\s*/gy;

const sed: Filter = (args, read) => {
  const { flags, rest = [] } = readFlags(args, 'Er', 'e') ?? {};
  const script = flags?.get('e')?.join(';') ?? rest.shift() ?? '';
  const commands = [...script.matchAll(SED_COMMAND)];
  if (!flags || commands.map(([command]) => command).join('') !== script) return undefined;
  let lines = linesOf(read(rest));
  for (const [, , pattern, replacement = '', modes = '', deleted] of commands) {
    const regex = posixRegex(pattern ?? deleted ?? '', flags.has('E') || flags.has('r'), modes.toLowerCase());
    if (!regex) return undefined;
    const replace = (...groups: string[]): string =>
      replacement.replaceAll(/&|\\(.)/g, (_, next = '0') =>
        /\d/.test(next) ? (groups[Number(next)] ?? '') : (ESCAPES[next] ?? next),
      );
    lines =
      deleted === undefined
        ? lines.map((line) => line.replace(regex, replace))
        : lines.filter((line) => !regex.test(line));
  }
  return textOf(lines);
};

const awk: Filter = (args, read) => {
  const { flags, rest: [program = '', ...files] = [] } = readFlags(args, '', 'F') ?? {};
  const [, printed] = /^\s*\{\s*print((?:\s*(?:\$(?:\d+|NF)|"[^"]*"|,))+)\s*;?\s*\}\s*$/.exec(program) ?? [];
  const [separator] = flags?.get('F')?.map((written) => withEscapes(written)) ?? [];
  if (printed === undefined || (separator?.length ?? 1) > 1) return undefined;
  const print = (line: string): string => {
    const fields = [line, ...(separator ? line.split(separator) : line.trim().split(/\s+/))];
    return printed.replaceAll(/\$(\d+|NF)|"([^"]*)"|(,)|\s/g, (_, field?: string, text?: string, comma?: string) =>
      field ? (fields.at(field === 'NF' ? -1 : Number(field)) ?? '') : comma ? ' ' : withEscapes(text ?? ''),
    );
  };
  return textOf(linesOf(read(files)).map(print));
};

const grep: Filter = (args, read) => {
  const { flags, rest: [pattern = '', ...files] = [] } = readFlags(args, 'Eivq', '') ?? {};
  const regex = flags && posixRegex(pattern, flags.has('E'), flags.has('i') ? 'i' : '');
  return regex && textOf(linesOf(read(files)).filter((line) => regex.test(line) !== flags.has('v')));
};

function ending(isHead: boolean): Filter {
  return (args, read) => {
    const { flags, rest = [] } =
      readFlags(
        args.map((arg) => arg.replace(/^-(?=\d)/, '-n')),
        '',
        'n',
      ) ?? {};
    const [count = '10'] = flags?.get('n') ?? [];
    if (!flags || !/^\+?[1-9]\d*$/.test(count)) return undefined;
    const lines = linesOf(read(rest));
    return textOf(
      isHead ? lines.slice(0, Number(count)) : lines.slice(count.startsWith('+') ? Number(count) - 1 : -Number(count)),
    );
  };
}

function withoutFlags(work: (lines: string[]) => string[]): Filter {
  return (args, read) => (args.some((arg) => arg.startsWith('-')) ? undefined : textOf(work(linesOf(read(args)))));
}

export const FILTERS: Readonly<Record<string, Filter>> = {
  cut,
  tr,
  sed,
  awk,
  grep,
  head: ending(true),
  tail: ending(false),
  sort: withoutFlags((lines) => lines.sort()),
  uniq: withoutFlags((lines) => lines.filter((line, at) => line !== lines[at - 1])),
  wc: (args, read) => (args.join() === '-l' ? `${read([]).split('\n').length - 1}\n` : undefined),
};
