-- Logins, each under the day it happened. The first day also holds all earlier ones.
select * from {{ source('retail', 't_user_login') }}
