const POSTGRES_TYPES = `create type mood as enum ('sad', 'ok'); create type pair as (a int, b text);
  create domain price as numeric(6,2); create domain prices as price[]`;

/** PostgreSQL's type, a value as text, and the type in DuckDB and the value there, if that prints otherwise. */
export const POSTGRES_VALUES: [string, string, string, string?][] = [
  ['bigint', '-9223372036854775808', 'BIGINT'],
  ['smallint', '-7', 'SMALLINT'],
  ['boolean', 'true', 'BOOLEAN'],
  ['numeric(38,10)', '1234567890123456789012345678.0123456789', 'DECIMAL(38,10)'],
  ['numeric(50,2)', `${'9'.repeat(48)}.10`, 'VARCHAR'],
  ['numeric(3,-2)', '12300', 'DECIMAL(5,0)'],
  ['numeric', '12345678901234567.250', 'DECIMAL(22,3)'],
  ['numeric', `0.${'3'.repeat(40)}`, 'VARCHAR'],
  ['money', '1234.50', 'DECIMAL(21,2)'],
  ['price', '19.99', 'DECIMAL(6,2)'],
  ['real', '1234567.9', 'FLOAT'],
  ['double precision', '0.30000000000000004', 'DOUBLE'],
  ['double precision', '-Infinity', 'DOUBLE', '-inf'],
  ['date', '0044-03-15 BC', 'DATE', '0044-03-15 (BC)'],
  ['timestamp', '2022-06-08 23:59:59.999999', 'TIMESTAMP'],
  ['timestamptz', '2022-06-08 00:00:00.000001-05', 'TIMESTAMP WITH TIME ZONE', '2022-06-08 13:00:00.000001+08'],
  ['time', '24:00:00', 'VARCHAR'],
  ['interval', '1 year -2 days +04:05:06.000001', 'VARCHAR'],
  ['text', '😀 \'"\\N\t\r\n\b\\', 'VARCHAR'],
  ['text', '\\N', 'VARCHAR'],
  ['varchar(5)', '', 'VARCHAR'],
  ['char(8)', 'paid', 'VARCHAR'],
  ['mood', 'ok', 'VARCHAR'],
  ['pair', '(,)', 'VARCHAR'],
  ['inet', '10.0.0.1', 'VARCHAR'],
  ['jsonb', '{"n": 12345678901234567890.10}', 'VARCHAR'],
  ['bytea', '\\x00ff41', 'BLOB', String.raw`\x00\xFFA`],
  ['uuid', '123e4567-e89b-12d3-a456-426614174000', 'VARCHAR'],
  ['bigint[]', '{9007199254740993,NULL}', 'BIGINT[]', '[9007199254740993, NULL]'],
  ['numeric(20,2)[]', '{123456789012345678.10}', 'DECIMAL(20,2)[]', '[123456789012345678.10]'],
  ['text[]', '{"a,b","NULL",""}', 'VARCHAR[]', "['a,b', 'NULL', '']"],
  ['int[][]', '{{1,2},{3,4}}', 'INTEGER[][]', '[[1, 2], [3, 4]]'],
  ['timestamptz[]', '{2022-06-08 00:00:00.5+00}', 'TIMESTAMP WITH TIME ZONE[]', "['2022-06-08 08:00:00.5+08']"],
  ['boolean[]', '{}', 'BOOLEAN[]', '[]'],
  ['prices', '{1.50}', 'DECIMAL(6,2)[]', '[1.50]'],
];

/** The statements that make `every_type`, with those values in one row and NULLs in another. */
export const POSTGRES_TABLE = `${POSTGRES_TYPES};
  create table every_type (${POSTGRES_VALUES.map(([type], index) => `c${index} ${type}`).join()});
  insert into every_type values (${POSTGRES_VALUES.map(([, value]) => `$v$${value}$v$`).join()});
  insert into every_type default values`;
