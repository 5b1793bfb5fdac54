create database if not exists ods;
create database if not exists library;

create external table ods.readers (id int, name string, branch string)
comment 'The readers who joined or changed on the day'
partitioned by (ds string comment 'yyyyMMdd')
row format delimited fields terminated by ',';

create external table ods.loans (id bigint, reader_id int, isbn string, lent_on string, returned_on string)
comment 'The books that came back on the day'
partitioned by (ds string comment 'yyyyMMdd')
row format delimited fields terminated by ',';

use library;
create table dim_reader_history (reader_id int, name string, branch string, valid_from string, valid_to string)
comment 'One row for each version of a reader' stored as orc;

create table dwd_loan (loan_id bigint, reader_id int, branch string, isbn string comment 'Digits only', days_out smallint)
partitioned by (ds string) stored as orc;

create table dwd_fine (loan_id bigint, reader_id int, fine decimal(6,2))
partitioned by (month string) stored as orc;

create table dws_branch_metric (branch string, amount bigint)
partitioned by (dt string, metric string) stored as orc;

create table ads_daily_total (dt string, metric string, amount bigint);
