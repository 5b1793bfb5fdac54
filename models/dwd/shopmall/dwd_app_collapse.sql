{{ shopmall_events(source('shopmall', 'app_collapse')) }}
