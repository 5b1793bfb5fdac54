import { deflateSync, gzipSync } from 'node:zlib';
import { expect, it } from 'vitest';
import type { Files } from '../../support/project.ts';
import { type GetSpark, SparkProject } from './project.ts';

const GBK_ROW = Buffer.from([0xb4, 0xf3, 0xc0, 0xc9]);
const column = (name: string, data_type: string) => ({ name, data_type });

/** A source for each entry, over the files in the folder of its name. */
function projectOf(spark: GetSpark, sources: Record<string, { files: Files; settings?: object }>) {
  const tables = Object.entries(sources).map(([name, { settings }]) => ({ name, path: `raw/${name}/*`, ...settings }));
  const files = Object.entries(sources).flatMap(([name, entry]) =>
    Object.entries(entry.files).map(([file, text]) => [`raw/${name}/${file}`, text]),
  );
  return new SparkProject(spark(), {
    'models/raw.yml': JSON.stringify({ sources: [{ name: 'raw', tables }] }),
    ...Object.fromEntries(files),
  });
}

export function fileSources(spark: GetSpark) {
  it('loads files as people save them, to the same rows as DuckDB', async () => {
    const sources = {
      saved: {
        files: {
          'plain.csv': 'id,note\n007,"a,""b"""\n#1, c\\ \n\n2,""\n3,"\\"\n4,"\\"""\n',
          'windows {a,b} [1] 50% 大.csv': '\uFEFF"id",note\r\n5,大\r\n   \r\n6,x\n7,y\r',
          'packed.csv.gz': gzipSync('id,note\n8,z\nid,notes'),
          'lines.csv': 'id,note\n9,"two\n\n lines"\n\n10,${x}\n',
          'windows-lines.csv': 'id,note\r\n11,"two\r\nlines"\r\n',
          'at 10:00.csv': 'id,note\n14,z\n',
          'stray.csv': 'id,note\n12,5" disk\n13,6" disk\n',
        },
      },
      inferred: {
        files: {
          'a.tsv':
            'n\tprice\tok\tday\tat\twide\n1\t1.50\ttrue\t2022-06-08\t2022-06-08 10:00:00.5\t12345678901234567890\n-2\t\t\t\t\t1\n',
        },
      },
      declared: {
        files: { 'a.csv': 'Title\nn;price;day\n1;1.234,50;08/06/2022\n' },
        settings: {
          skip_rows: 1,
          decimal_separator: ',',
          thousands_separator: '.',
          date_format: 'dd/MM/yyyy',
          columns: [column('n', 'int'), column('price', 'decimal(9,2)'), column('day', 'date')],
        },
      },
      escaped: { files: { 'a.csv': 'id,note\n1,"a\\"b\\\\"\n2,c\\d\n' }, settings: { escape: '\\' } },
      chinese: { files: { 'a.csv': Buffer.concat([Buffer.from('name\n'), GBK_ROW]) }, settings: { encoding: 'gbk' } },
      wide: { files: { 'a.csv': Buffer.from('\uFEFFname\n大\n', 'utf16le') }, settings: { encoding: 'utf-16le' } },
      hive: {
        files: { a: '1\x01"a\n2\x01\\N\n', b: '\x01\n3\x01\n' },
        settings: { format: 'hive', columns: [column('id', 'string'), column('note', 'string')] },
      },
      collections: {
        files: { 'a.deflate': deflateSync('1\\\x01\x01a\x02\\N\x017\x031.50\x01x\x022\n') },
        settings: {
          format: 'hive',
          escape: '\\',
          columns: [
            column('id', 'string'),
            column('tags', 'varchar[]'),
            column('prices', 'map(int, decimal(4,2))'),
            column('pair', 'struct(a varchar, b int)'),
          ],
        },
      },
      spelled: {
        files: {
          'a.csv':
            'a,b,c,d,e\n31 Jan 2024,2024/1/31 9:05,1.2e3,31.01.2024,1.25E-02\n"February 1st, 2024",2024年2月1日 10:00:00,5,01.02.2024,N/A\n',
        },
        settings: { columns: [column('d', 'date')] },
      },
      single: { files: { 'a.csv': 'a\nx\n\n \ny\n', 'b.csv': 'a\n""\nz\n\n' } },
      marked: {
        files: {
          'a.csv': '\uFEFFname\n大\n',
          'b.csv': Buffer.from('6e616d650a800a', 'hex'),
          'c.csv': Buffer.from('6e616d650a9439fc360a', 'hex'),
        },
        settings: { encoding: 'gbk' },
      },
      totalled: {
        files: { 'region=north/a.csv': 'id, n\n1, 10\n2, 5\nTotal, 15\n', 'region=007/a.csv': 'id,n\n3,1\n' },
      },
      array: {
        files: { 'a.json': '[{"a": {"Zip Code": "\uFDD0", "m": {"k": [1]}}},\n{"a": {"zip_code": 1.50}}]' },
        settings: { columns: [column('a', 'struct(zip_code varchar, m map(varchar, int[]))')] },
      },
      log: { files: { 'a.log': '\uFEFFone, "two\r\n\n three \n' } },
      events: {
        files: {
          'a.jsonl': [
            String.raw`{"id": 1, "price": 1.10, "code": "12", "text": "1.50 \"2.50\" \\", "data": {"n": 12345678901234567890.10, "tags": ["a", null]}, "more": {"x":[1.50,"y"]}}`,
            '',
            `{"price": -2, "id": 2, "data": null, "a.b": true, "text": "${'long \\" '.repeat(5000)}"}`,
          ].join('\n'),
        },
        settings: { columns: [column('data', 'struct(n decimal(30,2), tags varchar[])')] },
      },
    };
    const project = projectOf(spark, sources);
    await project.onBoth('run');
    await project.expectSame(...Object.keys(sources).map((name) => `source('raw', '${name}')`));
    const sent = spark()
      .log()
      .split('\n')
      .filter((line) => line.includes('as sent (fields)'));
    expect(sent.join()).toContain('disk');
    expect(sent.join()).not.toMatch(/"007"|"\$\{x\}"|大郎/);
  });

  it('reads Parquet files by the names of their columns', async () => {
    const project = projectOf(spark, { parts: { files: {}, settings: { path: 'raw/*/*.parquet' } } });
    for (const [folder, select] of Object.entries({
      'k=1': "1 as a, 'x' as b, named_struct('n', 1) as s, cast(40 as decimal(38,0)) as c",
      'k=2': "'y' as b, 2 as a, 1.50 as c",
    })) {
      await project.values(
        `insert overwrite directory '${project.path('raw', folder)}' using parquet select ${select}`,
      );
    }
    await project.onBoth('run');
    await project.expectSame("source('raw', 'parts')");
  });

  it('names the line of bad input, and loads none of it', async () => {
    const typed = { columns: [column('n', 'int')] };
    const project = projectOf(spark, {
      long: { files: { 'a.csv': 'a,b\n1,2\n3,4,\n' } },
      joined: { files: { 'a.csv': 'a,b\n1,2\na,b\n' } },
      short: { files: { 'a.csv': 'a,b\n1,2\n3\n' } },
      unclosed: { files: { 'a.csv': 'a,b\n1,2\n3,"4\n5,6\n' } },
      rounded: { files: { 'a.csv': 'n\n1.0\n1.7\n' }, settings: typed },
      undecodable: { files: { 'a.csv': Buffer.concat([Buffer.from('a\n1\n'), GBK_ROW]) } },
      comma: { files: { 'a.jsonl': '{"n": 1}\n{"n": 2}\n{"n": 3,}\n' } },
      repeated: { files: { 'a.jsonl': '{"n": 1}\n{"n": 2, "n": 2}\n{"n": 3, "n": 4}\n' } },
      member: {
        files: { 'a.jsonl': '{}\n{}\n{"s": {"n": 3, "N": 4}}\n' },
        settings: { columns: [column('s', 'struct(n int)')] },
      },
      pairs: {
        files: { 'a.jsonl': '{}\n{}\n{"s": {"n": 3, "n": 4}}\n' },
        settings: { columns: [column('s', 'map(varchar, int)')] },
      },
      trailing: { files: { 'a.jsonl': '{"n": 1}\n{"n": 2}\n{"n": 3} {"n": 4}\n' } },
    });
    const { code, output } = await project.wh('run');
    expect(code).toBe(1);
    for (const name of [
      'long',
      'joined',
      'short',
      'unclosed',
      'rounded',
      'comma',
      'repeated',
      'member',
      'pairs',
      'trailing',
    ]) {
      expect(output).toMatch(new RegExp(`raw/${name}/a\\.\\w+:3`));
    }
    expect(output).toContain("raw/undecodable/a.csv isn't text in utf-8");
    expect(await project.values(`show tables in ${project.schema}_raw`)).toEqual([]);
  });
}
