import { expect, it, onTestFinished } from 'vitest';
import { PASSWORD, startMariaDb } from '../mariadb.ts';
import { type GetSpark, SparkProject } from './project.ts';

export function mysqlSources(spark: GetSpark) {
  it('reads MySQL through JDBC, exactly and masked', async () => {
    const mysql = await startMariaDb();
    onTestFinished(() => mysql.stop());
    await mysql.query(`set sql_mode = '';
      create table people (
        id bigint unsigned comment 'The key', price decimal(30,10), note text, phone varchar(20), flags bit(8), bytes blob,
        small tinyint(1), born date, created datetime(6), changed timestamp null
      );
      insert into people values
        (18446744073709551615, 12345678901234567890.0123456789, '😀 it''s \\\\', '13812345678', 5, x'00ff', 2, '0000-00-00', '2022-06-08 23:59:59.5', null),
        (1, 0, '', null, null, null, null, '1990-01-02', '2022-06-09 00:00:00', null)`);
    const masks = { phone: 'mask_phone' };
    const tables = [{ name: 'people', load: 'changed', created_at: 'created', updated_at: 'changed', masks }];
    const sources = JSON.stringify({ sources: [{ name: 'shop', connection: mysql.url, tables }] });
    const project = new SparkProject(spark(), { 'models/shop.yml': sources }, { end_date: '2022-06-09' });

    await project.onBoth('run');
    await project.expectSame("source('shop', 'people')");
    expect(await project.values("select phone from {{ source('shop', 'people') }} order by dt")).toEqual([
      ['138*'],
      [null],
    ]);
    expect(spark().log()).toContain('using jdbc');
    expect(spark().log()).not.toContain(PASSWORD);
  });
}
