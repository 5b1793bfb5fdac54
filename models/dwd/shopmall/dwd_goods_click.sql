{{ shopmall_events(source('shopmall', 'goods_click'), {'goodsid': 'bigint', 'location': 'tinyint'}) }}
