// An invented warehouse of a parcel service, with a table for each way in which scripts are found to fill one.
export const DAYS = ['2024-02-28', '2024-02-29', '2024-03-01', '2024-03-02'];

const ddl = String.raw`
create database raw; create database dw; use raw;
create external table scans (id bigint, at timestamp, hub struct<code:string,floor:int>, marks array<int>, extra map<string,string>)
partitioned by (day string) row format serde 'org.apache.hive.hcatalog.data.JsonSerDe' location '/feeds/scans';
create external table parcels (id int, sender varchar(3), kilos decimal(4,1), is_paid boolean, sizes map<string,int>, dt date)
partitioned by (pt int) row format delimited fields terminated by '|' escaped by '\\' collection items terminated by ',' map keys terminated by ':' null defined as '';
create external table hubs (code string, town string) row format serde 'org.apache.hadoop.hive.serde2.OpenCSVSerde'
location 'hdfs://cluster/feeds/hubs' tblproperties ('skip.header.line.count'='1');
create table claims (id int, note string) partitioned by (dt string) row format delimited fields terminated by ',';
use dw;
create table codes (code string, rate decimal(3,2), label string);
insert into codes values ('a', 1.5, 1.50), ('b', null, '{{ x }} {%');
create table sender_zip (sender string, kilos double, since string, until string) partitioned by (state string) stored as orc;
create table known_senders (sender string, first_day string) stored as orc;
create table new_senders (sender string) partitioned by (dt string) stored as orc;
create table open_claims (id int) partitioned by (mon string) stored as orc;
create table scans_late (id bigint) partitioned by (dt string) stored as orc;
create table recent (parcels bigint) partitioned by (dt string) stored as orc;
create table monthly (mon string, parcels bigint) stored as orc;
create table by_town (parcels bigint, source string) partitioned by (town string) stored as orc;
create table growth (senders_before bigint, note string) partitioned by (dt string) stored as orc;
create table totals as select cast(0 as decimal(10,1)) as kilos, 0L as nights;
create table stock (id int, status string) stored as orc;
create view heavy (parcel, day) as select id, pt from raw.parcels where kilos > 2;
`;

const night = String.raw`#!/bin/bash
while getopts d:i option; do
  case $option in d) day=$OPTARG ;; i) hive -f "$(dirname $0)/ddl.sql" ;; esac
done
stamp=$(echo $day | tr -d -)
before() { date -d "$day -$1 days" +%F; }
h() { hive --database dw -e "$*"; }

h "msck repair table raw.scans; alter table raw.parcels add if not exists partition (pt=$stamp) location '/feeds/parcels/$stamp'"
if [ -d "$DATA/claims/$day" ]; then
  h "load data local inpath '$DATA/claims/$day' into table raw.claims partition (dt='$day')"
fi

h "create temporary table changed as select sender, sum(kilos) kilos from raw.parcels where pt = $stamp group by sender;
insert overwrite table sender_zip partition (state='closed_$stamp')
select z.sender, z.kilos, z.since, '$(before 1)' from sender_zip z join changed on changed.sender = z.sender where z.state = 'open';
insert overwrite table sender_zip partition (state='open')
select z.sender, z.kilos, since, until from sender_zip z left join changed c on c.sender = z.sender where state = 'open' and c.sender is null
union all select sender, kilos, '$day', '9999' from changed"

h "insert overwrite table growth partition (dt='$day') (senders_before) select count(*) from known_senders;
insert overwrite table new_senders partition (dt='$day')
select distinct p.sender from raw.parcels p left join known_senders k on k.sender = p.sender where p.pt = $stamp and k.sender is null;
insert into known_senders select sender, dt from new_senders where dt = '$day'"

h "insert overwrite table open_claims partition (mon='$(echo $day | cut -c1-7)') select id from raw.claims where dt = '$day'"
for ((back = 0; back < 2; back++)); do
  h "insert overwrite table scans_late partition (dt='$(before $back)') select id from raw.scans where day <= '$day' and to_date(at) = '$(before $back)'"
done
h "alter table recent drop if exists partition (dt<'$(before 1)'); insert into recent partition (dt='$day') select count(*) from heavy where day = $stamp"
if [ "$(date -d "$day" +%d)" = 01 ]; then
  month=$(date -d "$(date -d $day +%Y-%m)-01 last month" +%Y%m)
  h "insert into monthly select '$month', count(*) from raw.parcels where pt between $month""01 and $month""31"
fi

cat <<HQL | hive --database dw
set hive.exec.dynamic.partition.mode=nonstrict;
set hive.groupby.position.alias=true;
create temporary macro shout(s string) (upper(s) || '!');
insert overwrite table by_town partition (town)
select count(*), shout('scan'), hubs.town from raw.scans s left join raw.hubs on hubs.code = s.hub.code where s.day = '$day' group by 3;
insert overwrite table by_town partition (town) select count(*) n, 'claim', 'Ulm' from raw.claims where dt = '$day' having n > 0;

create table totals_new as
select t.kilos + nvl(p.kilos, 0) as kilos, t.nights + 1 as nights from totals t cross join (select sum(kilos) kilos from raw.parcels where pt = $stamp) p;
drop table totals;
alter table totals_new rename to totals;

insert into stock select id, 'in' from raw.parcels where pt = $stamp;
update stock set status = 'odd' where id % 2 = 1;
delete from stock where id = 2 and '$day' > '2024-02-29';
HQL
`;

const scan = (id: number, day: string, code: string) =>
  `${JSON.stringify({ ID: id, at: `${day} 10:00:00`, hub: { code, floor: id }, marks: [id, null], extra: { 2: 'b', 1: id } })}\n`;

export const FILES = {
  'ddl.sql': ddl,
  'night.sh': night,
  'feeds/hubs/hubs.csv': 'code,town\nu,Ulm\n"k","Kiel, port"\n',
  'feeds/scans/day=2024-02-28/a.json': scan(1, '2024-02-28', 'u') + scan(2, '2024-02-27', 'k'),
  'feeds/scans/day=2024-02-29/a.json': scan(3, '2024-02-28', 'x') + '{}\n',
  'feeds/scans/day=2024-03-02/a.json': scan(4, '2024-03-01', 'k'),
  'feeds/parcels/20240228/p': '1|annette|2.55|TRUE|h:1,w:x|2024-2-31\n2|b\\|o|1e1|yes||soon\n\n3.9|cy\n',
  'feeds/parcels/20240229/p': '4|ann|1000|false|h|2024-02-29|more\n5|di|-0.04\n',
  'feeds/parcels/20240301/p': ' 6|cy|3\n99999999999|eve|7\n',
  'claims/2024-02-28/c': '1,wet\n2,\n',
  'claims/2024-03-01/c': '3,\\N\n',
};

export const TABLES = [
  ...'scans parcels hubs claims'.split(' ').map((name) => `raw.${name}`),
  ...'codes sender_zip known_senders new_senders open_claims scans_late recent monthly by_town growth totals stock heavy'
    .split(' ')
    .map((name) => `dw.${name}`),
];
