/** The same work in HiveQL, and as someone who knows that the data is clean would write it for DuckDB. */
export const QUERY_PAIRS: Readonly<Record<string, readonly [hive: string, duckdb: string]>> = {
  'daily totals': [
    `select dt, city, count(*), count(distinct user_id), sum(amount), avg(quantity), sum(if(status = '1002', amount, 0))
     from orders group by dt, city`,
    `select dt, city, count(*), count(distinct user_id), sum(amount), avg(quantity), sum(if(status = '1002', amount, 0))
     from orders group by dt, city`,
  ],
  'a week of partitions': [
    `select city, sum(amount) from orders where dt between date_sub('2020-03-31', 6) and '2020-03-31' group by city`,
    `select city, sum(amount) from orders where dt between '2020-03-25' and '2020-03-31' group by city`,
  ],
  'join and rank': [
    `select u.level, o.id, o.amount from users u join (
       select *, row_number() over (partition by user_id order by paid_at desc) as place from orders) o
     on o.user_id = u.id where o.place = 1`,
    `select u.level, o.id, o.amount from users u join (
       select *, row_number() over (partition by user_id order by paid_at desc) as place from orders) o
     on o.user_id = u.id where o.place = 1`,
  ],
  cleaning: [
    `select id + 1, cast(user_id as bigint), upper(trim(city)), nvl(status, '0'), concat(substr(phone, 1, 3), '****'),
       regexp_replace(phone, '\\\\d{4}$', 'xxxx'), amount * quantity from orders`,
    `select id + 1, try_cast(user_id as bigint), upper(trim(city)), coalesce(status, '0'), substr(phone, 1, 3) || '****',
       regexp_replace(phone, '\\d{4}$', 'xxxx', 'g'), amount * quantity from orders`,
  ],
  dates: [
    `select date_format(paid_at, 'yyyy-MM'), date_add(dt, 7), datediff(paid_at, dt), hour(paid_at), unix_timestamp(paid_at),
       from_unixtime(ms div 1000) from orders`,
    `select strftime(paid_at::timestamp, '%Y-%m'), dt::date + 7, paid_at::date - dt::date, hour(paid_at::timestamp),
       epoch(paid_at::timestamp)::bigint, strftime(epoch_ms(ms), '%Y-%m-%d %H:%M:%S') from orders`,
  ],
  'four JSON fields': [
    `select get_json_object(line, '$.user.id'), get_json_object(line, '$.page'), get_json_object(line, '$.ms'),
       get_json_object(line, '$.items[0]') from orders`,
    `select line ->> '$.user.id', line ->> '$.page', line ->> '$.ms', line ->> '$.items[0]' from orders`,
  ],
  'one JSON field': [`select get_json_object(line, '$.page') from orders`, `select line ->> '$.page' from orders`],
  'explode and collect': [
    `select tag, count(*), sort_array(collect_set(city)) from orders lateral view explode(split(tags, ',')) t as tag group by tag`,
    `select tag, count(*), list_sort(list(distinct city)) from (select city, unnest(string_split(tags, ',')) as tag from orders) group by tag`,
  ],
  'rounded ratios': [
    `select round(amount / quantity, 2), cast(ms / 1000 as bigint), round(quantity / 7, 2) from orders`,
    `select round(amount / quantity, 2)::decimal(18, 2), ms // 1000, round(quantity / 7, 2) from orders`,
  ],
};

export function ordersAndUsers(rows: number): string {
  return `
    create table orders as select
      i as id,
      (hash(i) % ${Math.ceil(rows / 25)})::varchar as user_id,
      ['beijing', 'shanghai', ' wuhan', 'chengdu'][i % 4 + 1] as city,
      ['1001', '1002', null][i % 3 + 1] as status,
      (hash(i, 1) % 100000 / 100)::decimal(16, 2) as amount,
      (hash(i, 2) % 9 + 1)::int as quantity,
      (13800000000 + hash(i, 3) % 99999999)::varchar as phone,
      1577836800000 + i * ${Math.floor((91 * 86_400_000) / rows)} as ms,
      date_trunc('second', epoch_ms(ms))::varchar as paid_at,
      't' || i % 7 || ',t' || i % 11 as tags,
      json_object('user', {id: user_id, os: 'ios'}, 'page', 'p' || i % 50, 'ms', ms, 'items', [i % 5, 2])::varchar as line,
      paid_at[:10] as dt
    from range(${rows}) r(i);
    create table users as select i::varchar as id, i % 5 as level from range(${Math.ceil(rows / 25)}) r(i)`;
}
