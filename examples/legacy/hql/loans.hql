use library;
set hive.exec.dynamic.partition.mode=nonstrict;

from (
    select l.*, r.branch, datediff(l.returned_on, l.lent_on) as days_out
      from ods.loans l
      left join dim_reader_history r on r.reader_id = l.reader_id and r.valid_to = '9999-12-31'
     where l.ds = '${hiveconf:stamp}'
) loan
insert overwrite table dwd_loan partition (ds='${hiveconf:stamp}')
select id, reader_id, branch, regexp_replace(isbn, '\\D', ''), days_out
insert into table dwd_fine partition (month)
select id, reader_id, (days_out - ${late_after}) * 0.25, substr(returned_on, 1, 7)
 where days_out > ${late_after};
