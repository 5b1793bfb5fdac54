import { CompletionItemKind, type CompletionItem } from 'vscode-languageserver';
import * as z from 'zod';
import { MODEL_KINDS } from '../../project/applicability.ts';
import type { ResourceKind } from '../../project/config.ts';
import { settingName } from '../../project/layer.ts';
import { settings } from '../../project/schema/settings.ts';
import { COLUMN_SETTINGS } from '../rename/column-settings.ts';

/** `suffix` is what follows the name of a setting: `=` in a call, and `: ` in YAML. */
export function settingItems(kind: ResourceKind, suffix: string): CompletionItem[] {
  return [...settings()]
    .filter(([, { kinds }]) => kinds.includes(kind))
    .map(([label, { description }]) => ({
      label,
      kind: CompletionItemKind.Property,
      documentation: description,
      insertText: label + suffix,
    }));
}

/** Undefined for a setting whose values can't be listed. A value that is no text has the kind `Keyword`. */
export async function settingValues(
  written: string,
  ownColumns: () => Promise<CompletionItem[] | undefined>,
): Promise<CompletionItem[] | undefined> {
  const name = settingName(written);
  if (COLUMN_SETTINGS.includes(name)) return (await ownColumns())?.map((item) => ({ ...item, insertText: item.label }));
  const schema = settings().get(name)?.schema;
  if (schema instanceof z.ZodBoolean)
    return ['true', 'false'].map((label) => ({ label, kind: CompletionItemKind.Keyword }));
  const choices = name === 'materialized' ? MODEL_KINDS : schema instanceof z.ZodEnum ? schema.options : undefined;
  return choices?.map((choice) => ({ label: String(choice), kind: CompletionItemKind.EnumMember }));
}
