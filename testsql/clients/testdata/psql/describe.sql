-- Left out: a view's text, which views.sql covers, and what lists PostgreSQL's own languages, operators and comments.
\l :DBNAME
\dn
\d
\dt
\dt read*
\dt public.*
\di
\dv
\ds
\dt+
\di+
\dv+
\d+
\du
\du+
\l+ :DBNAME
\db
\dl
\det
\dew
\deu
\dconfig TimeZone
\d devices
\d+ devices
\d readings
\d+ readings
\d "Odd Name"
\d+ "Odd Name"
\d checked
select pg_get_constraintdef(oid) from pg_constraint where conrelid = 'checked'::regclass order by conname;
select indoption from pg_index where indrelid = 'checked'::regclass;
\d warm
\d devices_pkey
\d+ readings_ts_device_idx
\d "Odd Index"
\d devices_id_seq
\d missing
\df
\df+
\df sqrt
\df pg_catalog.date_trunc
\da
\dT
\dD
\dm
\dE
\dP
\dp
\dy
\ddp
\drds
\dRp
\dX
\des
select id, name, price, tags, added, price * 2 as twice, 1 + 1, null from devices \gdesc
insert into readings (device) values ($1) returning n, ts \gdesc
select missing from devices \gdesc
select format('select count(*) as %I from %1$I', tablename) from pg_tables where schemaname = 'public' order by 1 \gexec
