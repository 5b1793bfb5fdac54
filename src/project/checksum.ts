import { hash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { ProjectFile } from './project.ts';
import type { SourceTable } from './properties.ts';

/** As dbt takes it, without the blank space around the text, so that a manifest of dbt's can be compared. */
export function seedChecksum({ absolutePath }: ProjectFile): string {
  const bytes = readFileSync(absolutePath, 'latin1').replace(/^[\t-\r ]+/, '');
  let end = bytes.length;
  while (/[\t-\r ]/.test(bytes.charAt(end - 1))) end--;
  return hash('sha256', Buffer.from(bytes.slice(0, end), 'latin1'));
}

/** Of how the table is loaded. The connection is left out, since it may hold a password. */
export function sourceChecksum({ settings, columns, externalLocation }: SourceTable): string {
  const types = columns.map(({ name, dataType }) => [name, dataType]);
  const text = JSON.stringify([{ ...settings, connection: undefined }, types, externalLocation]);
  return hash('sha256', text);
}
