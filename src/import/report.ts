// What became what, and what was left out.
import { formatLocation, type Location } from '../diagnostics/location.ts';
import type { Finding, Findings } from './findings.ts';
import { fullName, type Table } from './night/warehouse.ts';
import type { Drafting } from './project/drafting.ts';
import type { Model } from './project/models.ts';

export function addLostTables({ plan }: Drafting, findings: Findings): void {
  for (const table of plan.tables)
    if (table.fault)
      findings.add(
        'lost',
        `${plan.symbols.shown(fullName(table))} is left out. ${table.fault.message}`,
        table.fault.location,
      );
}

export function findingLine({ message, location }: Finding): string {
  return location ? `${formatLocation(location)}: ${message}` : message;
}

export function reportOf(models: readonly Model[], drafting: Drafting, findings: Findings): string {
  const { plan } = drafting;
  const placesOf = (table: Table): Location[] => {
    const writes = plan.writesOf(table).flatMap((write) => (write.kind === 'delete' ? [] : [write.place]));
    return writes.length > 0 ? writes : [table.place];
  };
  const rows = models
    .toSorted((a, b) => (a.path < b.path ? -1 : 1))
    .map(({ name, table, path, kind }) => {
      const step = drafting.steps.get(name)?.write;
      const places = new Set((step ? [step.place] : placesOf(table)).map(formatLocation));
      return `| \`${plan.symbols.shown(fullName(step?.table ?? table))}\` | [${name}](${path}) | ${kind} | ${[...places].join(', ')} |`;
    });
  const section = (title: string, kind: Finding['kind']): string[] => {
    const found = findings.of(kind).map((finding) => `- ${findingLine(finding)}`);
    return found.length > 0 ? [`## ${title}`, found.join('\n')] : [];
  };
  const table = ['| Table in Hive | Model | Kind | Written at |', '|---|---|---|---|', ...rows].join('\n');
  const sections = [
    ...section('Left out', 'lost'),
    ...section('Assumed', 'assumed'),
    ...section('Other work that the scripts did', 'skipped'),
  ];
  return `${['# Imported from Hive scripts', ...sections, '## What became what', table].join('\n\n')}\n`;
}
