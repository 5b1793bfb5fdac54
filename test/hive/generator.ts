// Seeded HiveQL over one table of awkward values, to be run on real Hive and on wh.

const N = '\\N';

/** Each column with its values. They are dealt out so that every row mixes them differently. */
const COLUMNS: Record<string, [type: string, values: string[]]> = {
  ti: ['tinyint', ['0', '1', '-1', '127', '-128', '7', N]],
  i: ['int', ['0', '1', '2', '-3', '5', '12', '100', '-15', '2147483647', '-2147483648', '20200614', N, '7.9', ' 12']],
  n: ['int', ['0', '1', '2', '3', '-1', '-2', '4', '13', N]],
  l: ['bigint', ['0', '-1', '42', '1592121909', '1592121909123', '9007199254740993', '9223372036854775807', '-250', N]],
  f: ['float', ['0', '0.1', '-2.5', '3.14159', '1e10', '100', N]],
  d: [
    'double',
    ['0', '0.5', '-0.5', '1.005', '2.5', '-2.5', '0.285', '12345678.9', '1e-4', '100', '3e9', '-7.75', '1e21', N],
  ],
  m: ['decimal(16,2)', ['0', '10.50', '-7.25', '0.05', '20', '99999999999999.99', '1.005', '2.50', '-0.45', '150', N]],
  k: ['decimal(5,3)', ['0', '0.001', '-0.5', '99.999', '1.25', '3', N, '100']],
  w: ['decimal(38,10)', ['0', '1', '-0.0000000005', '12345678901234567890.345', '3.1415926535', '-1000000', N]],
  ns: [
    'string',
    ['12', '12.7', '-0.5', ' 8 ', '1e2', 'abc', '', '007', '+5', '3000000000', '.5', '1_0', '0x1F', '1d', N],
  ],
  s: [
    'string',
    [
      'Ann',
      'a,b,,c,',
      '张三丰',
      ' Eve ',
      '',
      'hello wORLD',
      'k1:v1,k2:v2,k1',
      'a.b|c',
      '100%_x',
      'straße',
      'a\\b',
      '13812345678',
      "it's",
      N,
    ],
  ],
  ds: [
    'string',
    [
      '2020-01-31',
      '2020-02-29 10:11:12',
      '2021-01-03',
      '20200614',
      '2020-6-4',
      '2019-12-30 23:59:59.5',
      '2020-02-31',
      '',
      '2020/06/14',
      '2020-06-14T08:05:09',
      '9999-01-31',
      '08:05:09',
      '1969-12-31 23:59:59',
      '2020-06-14 8:5',
      N,
    ],
  ],
  j: [
    'string',
    [
      '{"a":1,"b":{"c":"x\\"y","d":[1,2.50,{"e":null}]},"t":true}',
      '{"a":[{"b":1},{"b":[2,3]},4],"b":12345678.9}',
      '[{"a":1},{"a":"z"}]',
      '{"a":1} tail',
      '{"a":1,}',
      '{"a":"\\u4e2d\\/","b":{"c":0.00001}}',
      '{"a":"x\\qy","b":12345678901234567890}',
      '{"a":',
      '7',
      '',
      '{"A":2,"a":{},"b":[]}',
      N,
    ],
  ],
  u: [
    'string',
    [
      'https://www.shop.example/p/a.html?id=7&q=a%20b#top',
      'http://me:pw@h:8080/',
      'h/x?id=1',
      'HTTP://h?id=&x=1',
      'ftp://h',
      'http://h:x/',
      'app://h/p',
      'http://h/a#b?c',
      'file:/a/b',
      N,
    ],
  ],
  dt: ['date', ['2020-01-31', '2020-02-29', '2021-01-03', '1969-07-20', '2019-12-30', '2020-06-14', N]],
  ts: [
    'timestamp',
    [
      '2020-06-14 08:05:09',
      '2020-02-29 23:59:59.999',
      '1970-01-01 00:00:00',
      '2020-12-31 12:00:00.12',
      '1999-03-08 00:30:00',
      N,
      '2020-06-14',
    ],
  ],
  b: ['boolean', ['true', 'FALSE', N, '1', 'true']],
  vc: ['varchar(4)', ['ab', 'abcdef', '12', 'ab ', '', N]],
  ch: ['char(4)', ['ab', 'abcdef', '12', 'ab ', N]],
  sa: ['array<string>', ['x\x02y\x02x', '', `z\x02${N}`, '12', 'b\x02\x02a', N]],
  ia: ['array<int>', ['3\x021\x022', '', `5\x02x`, N]],
  mp: ['map<string,int>', ['a\x031\x02b\x032', '', 'a\x02a\x035', N, 'b\x037']],
  st: ['struct<a:int,b:string>', ['1\x02p', `${N}\x02q`, '2', N]],
};

const ROWS = 16;

export const TABLE = `create table f (id int, ${Object.entries(COLUMNS)
  .map(([name, [type]]) => `${name} ${type}`)
  .join(', ')})`;

/** The table's file, in Hive's default text format. */
export const FILE = Array.from({ length: ROWS }, (_, row) => {
  const fields = Object.values(COLUMNS).map(([, values], column) => values[(row + column) % values.length]);
  return `${[row, ...fields].join('\x01')}\n`;
}).join('');

const split = (text: string) => text.split(/ ¦ |\n\s*/).filter((form) => form.trim() !== '');

/** For each kind of value, its leaves and its forms. `<K>` is a hole for a value of kind K. */
const GRAMMAR: Record<string, [leaves: string[], forms: string[]]> = {
  // Integers.
  I: [
    split('i ¦ n ¦ l ¦ ti ¦ id ¦ 0 ¦ 1 ¦ 3 ¦ -2 ¦ 100 ¦ 7L ¦ st.a'),
    split(`(<I> + <I>) ¦ (<I> - <I>) ¦ (<I> * <I>) ¦ (<I> % <I>) ¦ (<I> div <I>) ¦ pmod(<I>, <I>) ¦ (- <I>) ¦ abs(<I>) ¦ (<I> & <I>) ¦ (<I> | <I>) ¦ (<I> ^ <I>) ¦ (~ <I>)
      cast(<X> as int) ¦ cast(<X> as bigint) ¦ cast(<N> as tinyint) ¦ cast(<N> as smallint) ¦ floor(<D>) ¦ ceil(<D>) ¦ round(<I>, -1) ¦ bround(<I>, -1) ¦ shiftleft(<I>, <C>) ¦ shiftright(<I>, <C>) ¦ shiftrightunsigned(<I>, <C>)
      length(<S>) ¦ instr(<S>, <P>) ¦ locate(<P>, <S>, <C>) ¦ ascii(<S>) ¦ find_in_set(<P>, <S>) ¦ levenshtein(<S>, <S>) ¦ field(<S>, <S>, <S>) ¦ size(<A>) ¦ size(mp) ¦ mp[<P>] ¦ ia[<C>] ¦ octet_length(<S>) ¦ crc32(<S>) ¦ hash(<S>, <I>) ¦ hash(<D>) ¦ hash(<A>, st, mp, dt, b)
      year(<T>) ¦ month(<T>) ¦ day(<T>) ¦ hour(<T>) ¦ minute(<T>) ¦ second(<T>) ¦ weekofyear(<T>) ¦ quarter(<T>) ¦ dayofweek(<T>) ¦ datediff(<T>, <T>) ¦ unix_timestamp(<T>) ¦ unix_timestamp(<Z>, <G>) ¦ factorial(<C>)
      if(<B>, <I>, <I>) ¦ nvl(<I>, <I>) ¦ greatest(<I>, <I>) ¦ nullif(<I>, <I>) ¦ case <S> when <P> then <I> when <S> then <I> end`),
  ],
  // Small ints.
  C: [split('n ¦ n ¦ 0 ¦ 1 ¦ 2 ¦ -1 ¦ 5 ¦ -3'), split('(<C> + <C>)')],
  // Doubles and floats.
  D: [
    split('d ¦ d ¦ f ¦ 2e0 ¦ 0.1D'),
    split(`(<D> + <N>) ¦ (<N> - <D>) ¦ (<D> * <N>) ¦ (<I> / <I>) ¦ (<N> / <D>) ¦ (<D> % <N>) ¦ (ns + <N>) ¦ (<N> / ns) ¦ (- <D>) ¦ abs(<D>) ¦ abs(ns) ¦ pmod(<D>, <N>) ¦ sign(<N>)
      cast(<X> as double) ¦ cast(<N> as float) ¦ round(<D>) ¦ round(<D>, 2) ¦ round(<D>, 1) ¦ round(<D>, -1) ¦ round(ns, 1) ¦ bround(<D>) ¦ bround(<D>, 2) ¦ trunc(<D>, 1) ¦ sqrt(<N>) ¦ pow(<N>, 2) ¦ round(ln(<N>), 9) ¦ round(log(2, <N>), 9) ¦ round(asin(<N>), 9) ¦ degrees(<N>) ¦ radians(<N>)
      months_between(<T>, <T>) ¦ if(<B>, <D>, <N>) ¦ coalesce(<N>, <D>) ¦ least(<D>, <N>)`),
  ],
  // Decimals.
  M: [
    split('m ¦ m ¦ k ¦ w ¦ 1.5 ¦ 0.10 ¦ 100.0'),
    split(`(<M> + <E>) ¦ (<E> - <M>) ¦ (<M> * <E>) ¦ (<M> / <E>) ¦ (<E> / <M>) ¦ (<M> % <E>) ¦ pmod(<M>, <E>) ¦ (- <M>) ¦ abs(<M>) ¦ floor(<M>) ¦ ceil(<M>)
      round(<M>) ¦ round(<M>, 1) ¦ round(<M>, 4) ¦ round(<M>, -1) ¦ bround(<M>, 1) ¦ bround(<M>) ¦ cast(<X> as decimal(16,2)) ¦ cast(<N> as decimal(4,1)) ¦ cast(<N> as decimal) ¦ cast(<N> as decimal(38,18))
      if(<B>, <M>, <E>) ¦ nvl(<M>, <E>) ¦ greatest(<M>, <E>)`),
  ],
  E: [[], split('<I> ¦ <M> ¦ <C>')],
  N: [[], split('<I> ¦ <M> ¦ <D>')],
  X: [[], split('<N> ¦ <N> ¦ ns ¦ ns ¦ <S> ¦ <B> ¦ ts')],
  // Strings.
  S: [
    split(`s ¦ s ¦ s ¦ ns ¦ ds ¦ vc ¦ ch ¦ st.b ¦ 'ab' ¦ ''`),
    split(String.raw`concat(<S>, <X>) ¦ concat_ws(<P>, <S>, <S>) ¦ concat_ws('|', <A>, <S>) ¦ substr(<S>, <C>) ¦ substr(<S>, <C>, <C>) ¦ upper(<S>) ¦ lower(<S>) ¦ initcap(<S>) ¦ trim(<S>) ¦ ltrim(<S>) ¦ rtrim(<S>) ¦ reverse(<S>)
      lpad(<S>, 5, <P>) ¦ rpad(<S>, 3, <P>) ¦ repeat(<S>, <C>) ¦ space(<C>) ¦ replace(<S>, <P>, <P>) ¦ translate(<S>, 'ab,', <P>) ¦ substring_index(<S>, ',', <C>) ¦ elt(<C>, <S>, <S>) ¦ chr(<C> + 64) ¦ md5(<S>) ¦ sha1(<S>) ¦ sha2(<S>, 512) ¦ hex(<I>) ¦ hex(<S>) ¦ bin(<I>) ¦ base64(encode(<S>, 'UTF-8')) ¦ hex(unhex(<S>)) ¦ hex(unbase64(<S>)) ¦ hex(encode(<S>, 'UTF-16')) ¦ conv(<S>, 16, 10) ¦ conv(<I>, 10, -2) ¦ soundex(<S>)
      cast(<X> as string) ¦ cast(<T> as string) ¦ cast(<X> as varchar(3)) ¦ cast(<S> as char(3)) ¦ format_number(<N>, 2) ¦ format_number(<N>, 0) ¦ format_number(<M>, '#,##0.0#') ¦ printf('%s|%5d|%.2f', <S>, <I>, d) ¦ mask(<S>) ¦ mask_show_last_n(<S>, 2) ¦ mask_first_n(<S>, 3)
      regexp_replace(<S>, <R>, '<$0>') ¦ regexp_replace(<S>, <R>, '') ¦ regexp_replace(<S>, <R>, '-') ¦ regexp_extract(<S>, <R>, 0) ¦ regexp_extract(<S>, '(\\w)(\\d)?', 2) ¦ regexp_extract(<S>, '([^,]*)$') ¦ <A>[<C>] ¦ str_to_map(<S>)['k1'] ¦ str_to_map(<S>, '[,|]', '\\.')[<P>]
      get_json_object(j, <J>) ¦ get_json_object(j, <J>) ¦ parse_url(u, <U>) ¦ parse_url(u, 'QUERY', 'id')
      date_format(<T>, <F>) ¦ date_format(<T>, <F>) ¦ from_unixtime(<C> * 9999999 + 1592121909, <F>) ¦ from_unixtime(i) ¦ last_day(<T>) ¦ next_day(<T>, 'we') ¦ add_months(<T>, <C>) ¦ trunc(<T>, 'MM') ¦ trunc(<T>, 'Q')
      if(<B>, <S>, <N>) ¦ coalesce(<S>, <T>) ¦ case when <B> then <S> when <B> then <N> else <S> end ¦ least(<S>, <S>)`),
  ],
  P: [split(`'a' ¦ ',' ¦ 'b' ¦ '' ¦ '12' ¦ 'ab' ¦ '三'`), []],
  R: [
    split(
      String.raw`'\\d+' ¦ '[a-c]' ¦ '^\\s+|\\s+$' ¦ '\\W' ¦ 'b*' ¦ '(?i)[a-e]' ¦ '.$' ¦ '^.' ¦ '(?<=\\d{3})\\d(?=\\d{4})' ¦ '\\b\\w' ¦ '[\\u4e00-\\u9fa5]' ¦ '\\p{Punct}+' ¦ '[\\w&&[^0-9]]+?' ¦ '(.)\\1' ¦ '\\Q.\\E|,' ¦ '\\d++0' ¦ '\\p{L}{2}' ¦ ',' ¦ '\\|' ¦ '' ¦ '[^,]*'`,
    ),
    [],
  ],
  J: [
    split(
      `'$' ¦ '$.a' ¦ '$.b' ¦ '$.b.c' ¦ '$.b.d[1]' ¦ '$.b.d[2].e' ¦ '$.a[*]' ¦ '$.a.b' ¦ '$.a[*].b' ¦ '$.a[1].b[0]' ¦ '$[0]' ¦ '$[*].a' ¦ '$.[1].a' ¦ '$.t' ¦ '$.A' ¦ '$..a' ¦ '$.b.*'`,
    ),
    [],
  ],
  U: [split(`'HOST' ¦ 'PATH' ¦ 'QUERY' ¦ 'REF' ¦ 'PROTOCOL' ¦ 'FILE' ¦ 'AUTHORITY' ¦ 'USERINFO' ¦ 'host'`), []],
  F: [
    split(
      `'yyyy-MM-dd' ¦ 'yyyyMMdd' ¦ 'yyyy-MM' ¦ 'yyyy-MM-dd HH:mm:ss' ¦ 'YYYY-ww' ¦ 'yy/M/d h:m a' ¦ 'EEE, MMM dd' ¦ 'EEEE MMMM u' ¦ 'D W F' ¦ 'k K ss.SSS S' ¦ "yyyy'Q'MM''" ¦ 'HH Z XXX' ¦ 'yyyyy G'`,
    ),
    [],
  ],
  G: [
    split(
      `'yyyy-MM-dd' ¦ 'yyyyMMdd' ¦ 'yyyy/MM/dd' ¦ 'yyyy-MM-dd HH:mm' ¦ "yyyy-MM-dd'T'HH:mm:ss" ¦ 'yyyy-MM-dd hh:mm:ss.SSS' ¦ 'yyyy-MM' ¦ 'HH:mm:ss' ¦ 'yy-M-d' ¦ 'YYYY-MM-dd' ¦ 'yyyy-mm-dd'`,
    ),
    [],
  ],
  // Dates and timestamps, and strings that may be one.
  Z: [split(`ds ¦ ds ¦ '2020-06-14'`), split('last_day(<T>) ¦ cast(<Y> as string)')],
  Y: [
    split(`dt ¦ ts ¦ date '2020-03-31'`),
    split(`to_date(<T>) ¦ date_add(<T>, <C>) ¦ date_sub(<T>, <C>) ¦ cast(<T> as date) ¦ cast(<T> as timestamp) ¦ cast(i as timestamp) ¦ cast(k as timestamp) ¦ from_utc_timestamp(<T>, 'GMT+8') ¦ to_utc_timestamp(ts, 'America/New_York') ¦ from_utc_timestamp(ts, 'Asia/Shanghai')
      (<Y> + interval '1' month) ¦ (<Y> - interval '36' hour) ¦ (<Y> + interval (n) day)`),
  ],
  T: [[], split('<Z> ¦ <Y>')],
  A: [split('sa'), split('split(<S>, <R>) ¦ array(<S>, <N>) ¦ sort_array(<A>) ¦ map_keys(mp) ¦ if(<B>, <A>, <A>)')],
  B: [
    split('b'),
    split(String.raw`(<N> <O> <N>) ¦ (<N> <O> ns) ¦ (<S> <O> <S>) ¦ (<T> <O> <T>) ¦ (<B> and <B>) ¦ (<B> or <B>) ¦ (not <B>) ¦ (<X> is null) ¦ (<N> between <N> and <N>) ¦ (ns not between <C> and <S>) ¦ (<I> in (<C>, <I>, 12)) ¦ (<S> not in ('ab', 12, <S>)) ¦ (<N> in (<N>, 0.5))
      (<S> like '%a%') ¦ (<S> like '_b%') ¦ (<S> like '%\\%\\_x') ¦ (<S> like <S>) ¦ (<S> rlike <R>) ¦ array_contains(<A>, 'x') ¦ cast(<X> as boolean)`),
  ],
  O: [split('= ¦ <> ¦ < ¦ >= ¦ <=>'), []],
  // What only a printed row shows.
  V: [
    [],
    split(
      `<A> ¦ array(<M>, <I>) ¦ named_struct('a', <N>, 'b', <S>, 'c', <Y>) ¦ map('a', <D>, 'b', <N>) ¦ struct(<B>, ia, st, mp) ¦ (<Y> - <Y>)`,
    ),
  ],
  // Aggregates, in a way that doesn't depend on the order of the rows.
  Q: [
    [],
    split(
      `count(<X>) ¦ count(distinct <S>) ¦ count(distinct <C>, <B>) ¦ sum(<I>) ¦ sum(<M>) ¦ sum(distinct <C>) ¦ avg(<M>) ¦ avg(<C>) ¦ sum(ns) ¦ min(<X>) ¦ max(<T>) ¦ max(<S>) ¦ max(struct(<C>, <S>)) ¦ sort_array(collect_set(<S>)) ¦ sort_array(collect_list(<C>)) ¦ round(stddev(<C>), 9) ¦ round(var_samp(k), 9) ¦ percentile(<C>, 0.3) ¦ percentile_approx(k, 0.5) ¦ (sum(<M>) / count(*))`,
    ),
  ],
  // Window functions.
  W: [
    [],
    split(`rank() over (order by <X>) ¦ dense_rank() over (partition by b order by <S> desc) ¦ row_number() over (order by <N> desc, id) ¦ ntile(3) over (order by id) ¦ cume_dist() over (order by <C>) ¦ percent_rank() over (order by <T>)
      lag(<S>, 2, 'none') over (order by id) ¦ lead(<N>) over (partition by b order by id) ¦ first_value(<X>, true) over (order by id desc) ¦ last_value(<S>) over (order by id rows between 2 preceding and 1 following)
      sum(<M>) over (order by <C>) ¦ sum(<C>) over (order by id rows 2 preceding) ¦ avg(k) over (partition by <B>) ¦ count(<X>) over (order by n range between 1 preceding and 2 following) ¦ max(<S>) over (partition by b order by id)`),
  ],
  // Whole queries.
  query: [
    [],
    split(`select b, <Q>, <Q>, <Q>, <Q> from f group by b ¦ select <Q>, <Q>, <Q> from f where <B> ¦ select k, x, <Q>, grouping__id from (select *, <B> x from f) t group by k, x with cube
      select id, <W>, <W> from f ¦ select distinct <N>, <B> from f ¦ select id, e from f lateral view outer explode(<A>) t as e where <B>
      select x.id, y.id from (select id, <N> v from f) x join (select id, <X> v from f) y on x.v = y.v ¦ select x.id, y.v from (select id, <S> v from f) x full join (select id, <S> v from f) y on x.v = y.v and y.id < 9
      select id from (select id, <C> v from f) x where x.v not in (select <C> from f where <B>) ¦ select <S> v from f union select <S> v from f ¦ select <D> v from f union all select <N> v from f`),
  ],
};

/** Gives a function that writes a value of a kind. The same seed gives the same values. */
export function generator(seed: number) {
  let state = seed;
  const random = () => {
    state = (state + 0x6d2b79f5) | 0;
    const mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    return ((mixed ^ (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed))) >>> 0) / 2 ** 32;
  };
  const pick = (options: string[]) => options[Math.floor(random() * options.length)];
  const write = (kind: string, depth: number): string => {
    const [leaves, forms] = GRAMMAR[kind];
    if (forms.length === 0 || (leaves.length > 0 && depth <= 0)) return pick(leaves);
    const below = () => (leaves.length === 0 ? depth : depth - 1 - Math.floor(random() * 1.6));
    return pick(forms).replaceAll(/<([A-Z])>/g, (_, hole) => write(hole, below()));
  };
  return {
    expression: () => write(pick('IIDMMSSSSYBBV'.split('')), Number(pick(['1', '1', '2', '3']))),
    query: () => write('query', 1),
  };
}
