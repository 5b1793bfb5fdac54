import { groupingCases } from './cases/grouping.ts';
import { historyCases } from './cases/history.ts';
import { hiveCases } from './cases/hive.ts';
import { longTableCases } from './cases/long-table.ts';
import { maskCases } from './cases/masks.ts';

export { asText, shownRows, type MacroCase } from './cases/case.ts';

/** What the library's macros must give on every engine, in a project whose time zone is Asia/Shanghai. */
export const macroCases = [...maskCases, ...hiveCases, ...groupingCases, ...longTableCases, ...historyCases];
