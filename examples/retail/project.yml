name: retail
timezone: Asia/Shanghai
start_date: 2022-06-08
