#!/bin/bash
. "$(dirname "$0")/common.sh"

spark-sql --database library <<-HQL
	insert overwrite table dws_branch_metric partition (dt='$ISO_DAY', metric='loans')
	select branch, count(*) from dwd_loan where ds = $DAY group by branch;

	insert overwrite table dws_branch_metric partition (dt='$ISO_DAY', metric='readers')
	select branch, count(*) from dim_reader_history where valid_to = '9999-12-31' group by branch;

	-- The report keeps its earlier days by reading itself.
	insert overwrite table ads_daily_total
	select * from ads_daily_total
	union
	select '$ISO_DAY', metric, sum(amount) from dws_branch_metric where dt = '$ISO_DAY' group by metric;
HQL
