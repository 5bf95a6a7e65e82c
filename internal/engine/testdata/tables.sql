create table t (id int, g int, s text, f float8, r real, d numeric(8,2), n numeric, big int8, c char(3), b bool,
  ts timestamptz, day date, tm time, iv interval, j jsonb, a int[], u uuid);
insert into t
select i, nullif(i % 5, 4), (array['x', 'Y', 'é', '12', 'a string of more than twelve bytes', null])[1 + i % 6],
  nullif(i * 7 % 23, 3) / 4.0 - 2, i % 9 / 2.0, nullif(i * 37 % 101, 10) / 8.0, round(nullif(i % 7, 5) / 2.0, 1 + i % 3),
  9000000000000000000 + i * i, (array['A', 'AB', null])[1 + i % 3], nullif(i % 3, 2) = 0,
  timestamptz '2026-03-01' + nullif(i, 7) * interval '17 hours', date '2026-01-31' + nullif(i, 9) * 11, time '01:00' + i * interval '31 minutes',
  (array['1 day', '24 hours', '1 mon', '30 days', '-90 minutes', null])[1 + i % 6]::interval,
  (array['1.0', '1.00', '{"a": [1, 2]}', '"z"', '[]', '10', null])[1 + i % 7]::jsonb,
  case when i % 8 <> 0 then array[i % 3, nullif(i % 2, 0)] end, md5((i % 4)::text)::uuid
from generate_series(1, 60) i;
create table k (id int, name text, n numeric, d numeric(5,1), c char(5), parent int);
insert into k values (0, 'zero', 0, 0.5, 'A', null), (1, 'one', 1.000, 1, 'AB', 0), (2, 'two', 1.5, 12.5, 'B', 0), (7, null, null, null, null, 2);
create table nothing (id int, n numeric, s text);
