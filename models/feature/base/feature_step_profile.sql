with users as (
  select cast(id as bigint) as user_id, name, phone_num, email, user_level, birthday, gender
  from ({{ as_of(ref('dim_user_zip')) }}) as users_of_day
)

{{ feature_step(
  'base', 'users', 'user_id',
  columns=['name', 'phone_num', 'email', 'user_level', 'birthday', 'gender'],
  master=ref('feature_user_main')
) }}
