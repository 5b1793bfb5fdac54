-- The tables on the MySQL side.

create table t_district (
  id varchar(32) primary key,
  code varchar(6),
  name varchar(255),
  pid int comment 'The id of the area that this one lies in',
  alias varchar(255)
) comment 'Provinces, cities and districts';

create table t_user_login (
  id varchar(32) primary key,
  login_user varchar(32),
  login_type varchar(32),
  client_id varchar(32),
  login_time datetime,
  login_ip varchar(45),
  logout_time datetime
) comment 'Logins';

create table t_store (
  id varchar(32) primary key,
  user_id varchar(32),
  store_avatar varchar(255),
  address_info varchar(255),
  name varchar(255),
  store_phone varchar(32),
  province_id int,
  city_id int,
  area_id int,
  mb_title_img varchar(255),
  store_description varchar(255),
  notice varchar(255),
  is_pay_bond tinyint,
  trade_area_id varchar(32),
  delivery_method tinyint,
  origin_price decimal(11,2),
  free_price decimal(11,2),
  store_type int,
  store_label varchar(255),
  search_key varchar(255),
  end_time varchar(32),
  start_time varchar(32),
  operating_status tinyint,
  create_user varchar(32),
  create_time datetime,
  update_user varchar(32),
  update_time datetime,
  is_valid tinyint,
  state varchar(32),
  idCard varchar(32),
  deposit_amount decimal(11,2),
  delivery_config_id varchar(32),
  aip_user_id varchar(32),
  search_name varchar(255),
  automatic_order tinyint,
  is_primary tinyint,
  parent_store_id varchar(32)
) comment 'Stores';
