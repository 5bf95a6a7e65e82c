\copy readings (device, ts, temp, day, raw) from stdin
1	2024-01-01 10:00	21.5	2024-01-01	\\x00ff
1	2024-01-02 10:00	\N	2024-01-02	\N
2	2024-02-03 10:00:00.25	-3	2024-02-03	
\.
\copy readings (device, ts, day) from stdin with (format csv, header)
device,ts,day
3,"2024-03-01 00:00",2024-03-01
\.
\copy readings (device, ts, day) from stdin
4	never	2024-03-01
\.
\copy (select * from readings order by n) to stdout with (format csv, header, force_quote *)
\copy readings to 'readings.bin' with (format binary)
truncate readings;
\copy readings from 'readings.bin' with (format binary)
\set FETCH_COUNT 3
select * from readings order by n;
\unset FETCH_COUNT
\set ON_ERROR_ROLLBACK on
begin;
delete from readings where device = 1;
select 1 / 0;
commit;
select device, day, temp from readings order by 1 \crosstabview
