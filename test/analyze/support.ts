import { loadProject } from '../../src/project/load.ts';
import { newInvocation, openWorkspace } from '../../src/workspace/workspace.ts';
import type { TestProject } from '../support/project.ts';

export const DAY = '2024-03-02';

/** Users, whose phone and `profile.email` are personal, and their orders. */
export const SHOP = {
  'project.yml': `name: shop\nstart_date: 2024-03-01\nend_date: ${DAY}\n`,
  'feeds/users.jsonl': `{"id": 1, "phone": "13800000001", "city": "Wuhan", "profile": {"email": "a@example.com", "level": 2}, "extra": {"ip": "10.0.0.1", "os": "ios"}}\n`,
  'seeds/orders.csv': 'order_id,id,amount,placed\n1,1,2.50,2024-03-01\n',
  'models/sources.yml': `
sources:
  - name: raw
    tables:
      - name: users
        path: feeds/users.jsonl
        columns:
          - {name: id, data_type: bigint}
          - {name: phone, data_type: varchar, meta: {pii: phone}}
          - {name: city, data_type: varchar}
          - {name: profile, data_type: "struct(email varchar, level int)"}
          - {name: profile.email, meta: {pii: email}}
          - {name: extra, data_type: json}
          - {name: extra.ip, meta: {pii: ip}}
`,
};

export const SPARK = {
  'project.yml': `${SHOP['project.yml']}target: spark\ntargets: {spark: {type: spark, host: 127.0.0.1, port: 1, schema: shop}}\n`,
};

/** `USERS` and `ORDERS` stand for the calls that name those tables. */
export function sql(text: string) {
  return text.replaceAll('USERS', "{{ source('raw', 'users') }}").replaceAll('ORDERS', "{{ ref('orders') }}");
}

export function models(selects: Record<string, string>) {
  return Object.fromEntries(Object.entries(selects).map(([name, text]) => [`models/${name}.sql`, sql(text)]));
}

export function workspaceOf({ root }: TestProject, target?: string) {
  return openWorkspace(loadProject({ projectDir: root, target }), newInvocation('check'));
}

export interface Reported {
  level: string;
  code: string;
  message: string;
  hint?: string;
  notes?: string[];
  file: string;
  line: number;
  column: number;
}

export async function check(project: TestProject, ...args: string[]) {
  const { code, stdout, output } = await project.wh('check --log-format json', ...args);
  const events = stdout
    .split('\n')
    .filter(Boolean)
    .map((line) => JSON.parse(line));
  const found: Reported[] = events.filter(({ event }) => event === 'diagnostic');
  const places = found.map((each) => `${each.file}:${each.line}:${each.column} ${each.code}`).toSorted();
  /** The codes, and for a leak the column. */
  const of = (model: string) =>
    found
      .filter(({ file }) => file === `models/${model}.sql`)
      .map((each) => (each.code === 'personal-data' ? `leak ${/"(.*)"/.exec(each.message)?.[1] ?? '*'}` : each.code));
  return { code, output, found, places, of };
}
