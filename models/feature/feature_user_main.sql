select cast(id as bigint) as user_id
from ({{ as_of(ref('dim_user_zip')) }}) as users
where phone_num is not null
