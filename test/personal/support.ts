import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';
import { TestProject, type Files } from '../support/project.ts';

/** The files below `target/` that have the text. */
export function artifactsWith(project: TestProject, text: string) {
  const paths = globSync('target/**', { cwd: project.root });
  return paths.filter((path) => readFileSync(project.path(path), 'utf8').includes(text)).toSorted();
}

export const PHONE = '13800000001';
export const DAILY = "{{ config(materialized='incremental', day_column='dt') }}";
export const ALLOWED = '{{ config(allow_pii=true) }}';

export function table(select: string) {
  return `{{ config(materialized='table') }} ${select.replace('USERS', "{{ source('s', 'users') }}")}`;
}

export function usersSource(path: string, meta: object = { pii: 'phone' }) {
  const columns = [
    { name: 'id', data_type: 'int' },
    { name: 'phone', data_type: 'varchar', meta },
  ];
  return { 'models/s.yml': JSON.stringify({ sources: [{ name: 's', tables: [{ name: 'users', path, columns }] }] }) };
}

/** One user, whose phone number is personal and isn't quite a number. */
export function users(files: Files) {
  return new TestProject({ ...usersSource('in/users.csv'), 'in/users.csv': `id,phone\n1,${PHONE}x\n`, ...files });
}
