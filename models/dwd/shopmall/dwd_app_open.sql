{{ shopmall_events(source('shopmall', 'app_open'), {'adstatus': 'tinyint', 'loadingtime': 'bigint'}) }}
