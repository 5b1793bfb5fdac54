import { isPython, type Node } from '../../compile/node.ts';
import { writtenCalls } from '../syntax/calls.ts';
import { isYaml } from '../syntax/yaml.ts';
import { refuse, type Edit } from './edits.ts';

/** Writes a setting into the node's own template, which in a file of snapshots is its block. */
export function addSetting(node: Node, name: string, value: string): Edit {
  const { file, code } = node;
  if (isYaml(file))
    refuse(`${node.name} is defined in YAML, where ${name} must be added by hand.`, { file: file.path });
  const start = node.kind === 'model' ? 0 : file.text.indexOf(code, node.offset);
  const end = node.kind === 'model' ? file.text.length : start + code.length;
  const insert = (at: number, text: string): Edit => ({ file, start: at, end: at, text });
  const call = writtenCalls(file).find(
    ({ callee }) => /^(?:dbt\.)?config$/.test(callee.text) && start <= callee.start && callee.end <= end,
  );
  const opening = call && file.text.indexOf('(', call.callee.end) + 1;
  const space = opening ? /^\s*(?=\w+\s*=)/.exec(file.text.slice(opening))?.[0] : undefined;
  if (opening && space !== undefined)
    return insert(opening + space.length, `${name}=${value},${space.includes('\n') ? space : ' '}`);
  if (isPython(node)) refuse(`${node.name} needs a call of dbt.config() with a setting in it, to hold ${name}.`);
  return insert(start, `{{ config(${name}=${value}) }}\n`);
}
