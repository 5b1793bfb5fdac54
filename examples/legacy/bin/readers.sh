#!/bin/bash
. "$(dirname "$0")/common.sh"
YESTERDAY=`date -d "$DAY 1 day ago" +%F`

# Every version of every reader. A change closes the open version on the day before.
run_sql "
use library;
drop table if exists tmp_readers_$DAY;
create table tmp_readers_$DAY as
select h.reader_id, h.name, h.branch, h.valid_from,
       if(c.id is not null and h.valid_to = '9999-12-31', '$YESTERDAY', h.valid_to) as valid_to
  from dim_reader_history h
  left join ods.readers c on c.id = h.reader_id and c.ds = '$DAY'
union all
select id, initcap(name), branch, '$ISO_DAY', '9999-12-31'
  from ods.readers
 where ds = '$DAY';

insert overwrite table dim_reader_history select * from tmp_readers_$DAY;
drop table tmp_readers_$DAY;
"
