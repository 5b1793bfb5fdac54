import { type Files, TestProject } from './project.ts';

export const DAYS = ['2022-06-08', '2022-06-09', '2022-06-10', '2022-06-11'];
export const [D1, D2, D3, D4] = DAYS;

/** A source `raw.NAME` that reads feeds/NAME/DAY.csv. `columns` is as in `id int, value text`. */
export function feedSource(name: string, columns: string) {
  const declared = columns.split(', ').map((column) => column.split(' '));
  return `
      - name: ${name}
        path: "feeds/${name}/{{ run_date }}.csv"
        columns: [${declared.map(([column, type]) => `{name: ${column}, data_type: ${type}}`).join(', ')}]`;
}

export function sourcesFile(...tables: string[]) {
  return `sources:\n  - name: raw\n    tables:${tables.join('')}\n`;
}

export function projectFile(endDate = D3, more = '') {
  return `name: shop\nstart_date: ${D1}\nend_date: ${endDate}\n${more}`;
}

/** The files of the feed `events` from the first day on, each given as its lines. */
export function eventFiles(...days: string[][]): Files {
  return Object.fromEntries(days.map((lines, index) => eventFile(DAYS[index], ...lines)).flatMap(Object.entries));
}

export function eventFile(day: string, ...lines: string[]): Files {
  return { [`feeds/events/${day}.csv`]: ['id,value', ...lines, ''].join('\n') };
}

export const DAILY = "materialized='incremental', day_column='dt'";
export const TODAY = "from {{ source('raw', 'events') }} where dt = '{{ run_date }}'";

/** Three days of the feed `raw.events`, with the columns id and value. */
export function datedProject(files: Files) {
  return new TestProject({
    'project.yml': projectFile(),
    'models/sources.yml': sourcesFile(feedSource('events', 'id int, value varchar')),
    ...eventFiles(['1,a'], ['2,b'], ['3,c']),
    ...files,
  });
}

/** What a dry run would build, as `name day`. */
export async function planned(project: TestProject, call = 'run') {
  const { stdout } = await project.ok(`${call} --dry-run --log-format json --quiet`);
  const steps = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  return steps
    .filter(({ action }) => action === 'build')
    .map(({ name, day }) => (day ? `${name} ${day}` : `${name}`))
    .sort();
}

/** Each day's state, for each node. */
export async function states(project: TestProject): Promise<Record<string, string[]>> {
  const { nodes } = JSON.parse((await project.ok('status --output json')).stdout);
  return Object.fromEntries(nodes.map(({ name, days }) => [name, days.map(({ state }) => state)]));
}

export function table(project: TestProject, name: string, columns = '*') {
  return project.values(`select ${columns} from {{ ref('${name}') }} order by all`);
}
