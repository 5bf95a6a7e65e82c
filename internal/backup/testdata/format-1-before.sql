create table kinds (
  n int primary key, b bool, i2 int2, i8 int8, f4 real, f8 float8, num numeric, money numeric(9, 2), t text, vc varchar(5), ch char(4), bytes bytea,
  d date, tm time, ts timestamp(3), tz timestamptz, iv interval, u uuid, j json, jb jsonb, ints int[], texts text[]);
insert into kinds values
  (1, true, -32768, 9223372036854775807, 1.5, '-0', 12345678901234567890123456789012345678901234.5600, -0.5, 'Tromsø', 'abc', 'ab', '\x00ff',
   '0044-03-15 BC', '23:59:59.999999', '12345-01-02 03:04:05.678', '2026-03-01 12:00:00.25+02', '1 year 2 mons -3 days 04:05:06.7',
   'a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11', '{"b": 1,  "a": [2]}', '{"b": 1.50, "a": null}', '{{1,NULL},{3,4}}', '{"a b",""}'),
  (2, false, 0, 0, 'NaN', '-Infinity', 0.000, 0, '', '', '', '', 'infinity', '00:00', '-infinity', 'infinity', '0',
   '00000000-0000-0000-0000-000000000000', 'null', '[]', '[2:3]={7,8}', '{}');
insert into kinds (n) values (3);

create table readings (ts timestamptz not null, device text, value float8);
create index readings_latest on readings (device, ts desc nulls last);
insert into readings select timestamptz '2026-03-01Z' + i * interval '1 hour', 'd' || i % 3, i / 4.0 from generate_series(0, 59) i;

create table devices (id serial primary key, name text not null unique, gone int, place text default upper('oslo'), rating int check (rating between 0 and 5));
insert into devices (name, gone, rating) values ('d0', 1, 3), ('d1', 1, 4), ('old', 1, 0);
alter table devices drop column gone;
alter table devices add column since date default '2020-02-29';

create view daily as
  select name, date_trunc('day', ts) as day, avg(value) as mean, rank() over (partition by name order by max(value) desc) as place
  from readings join devices on name = device where value is not null and name in ('d0', 'd1') group by 1, 2;
create view best as select name, mean from daily where place = 1;
alter table readings rename column value to level;
alter table readings add column value float8;

create table badges (n int primary key, holder text);
insert into badges values (0, 'both');
