#!/bin/bash
. "$(dirname "$0")/common.sh"

feeds=(readers loans)
for feed in "${feeds[@]}"; do
    SQL+="load data local inpath '$LANDING/$feed/$DAY.txt' overwrite into table ods.${feed} partition (ds='$DAY');"
done
run_sql "$SQL"
