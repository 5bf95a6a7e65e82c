-- Trees that stream
select
select 1, 'it''s', null::int, '-0'::float8, 1.50
select id, s || '!' from t where g = 1 and f > 0 limit 3 offset 1
select id from t where 10 / g > 3 and g <> 0
select 10 / (3 - x) from generate_series(1, 5) x limit 2
select d from k union all select d from t
select generate_series(1, 3), generate_series(7, 8)
select generate_series(1, 9000000000) limit 3
select * from (values (1, 1.5), (2, 2.25)) v
select id from t limit -1
select id from t offset -1
select array[array[1, 2], array[id, null]], array[null::int[], null], (row(id, name)).f2 from k
select array[array[1], array[id, 2]] from k
select id in (0, 1, 3, 4, 5, null), n in (1, 2, 3, 4, 1.50), id = any ('{1,null}'), id <> all ('{}'), id between 1 and n from k
select case when id = 0 then 0 else 1 / id end, coalesce(id, 1 / (id - id)), id = 0 or 1 / id = 1, id <> 0 and 1 / id = 1 from k
-- Sorting and limits
select * from t order by id
select id from t order by n desc nulls last, iv, j desc, id
select id from t order by a, c nulls first, u, id desc limit 20 offset 3
select id from t order by (g, n), id
select x from (values ('-0'::float8), ('NaN'), (1), ('-Infinity'), (null)) v(x) order by x
select x from (values ('-0'::float8), ('NaN'), (1)) v(x) order by x limit 2
select (select name from k where k.id = s.g) from (select * from t order by f, id limit 30) s where id % 2 = 0 order by f, id
select id from t order by id limit (select count(*) from k) offset (select 2)
select id from t order by id limit (select -1)
select id from t order by id offset (select -1)
select id from t order by id limit (select null::int)
select id from t order by id limit 9223372036854775807 offset 58
select id from t order by id limit 0
select id from t order by id limit -1
select g from t order by g fetch first 3 rows with ties
select from t order by id limit 2
select distinct on (g) g, id from t order by g, f desc, id
select distinct on (n, c) id from t order by n, c, id desc
select count(*) from (select distinct n, iv from t) s
select count(*) from (select distinct j from t) s
select distinct c, a from t order by 1, 2
select id, generate_series(1, id) from (select id from k order by id desc) s order by 1 desc, 2
select id from t order by j::text::json
-- Conditions that can fail
select id from t where s::int = 12 and s = '12' order by id
select id from t where g <> 0 and 10 / g > 3 and 100 / (10 / g) > 1 order by id
select id, g = 0 or 10 / g > 3, g <> 0 and 10 / g > 3, coalesce(id, 1 / (id - id)) from t order by id
select v from (select s::int as v from t where s = '12') x where v > 3 order by 1
select count(*) from (select s::int as v from (select case when (a.id + b.id + c.id) % 900 = 100 then '12' else 'x' end s from t a, t b, t c offset 0) y where s like '%1_%') x where v > 3
select count(*) from (select s::int as v from (select case when (a.id + b.id + c.id) % 90 = 10 then 'x' else '12' end s from t a, t b, t c offset 0) y where lpad(s, 2) = '12') x where v > 30
select count(*) from (select 5 / n as v from (select (a.id + b.id + c.id) % 90 n from t a, t b, t c offset 0) y where n <> 0) x where v > 30
select t.id from t join k on k.id = t.g where k.name = 'one' and 10 / k.id > 1 and t.s = '12' and t.s::int > k.id order by 1
select t.id from t join k on k.id = t.s::int - 11 where t.s = '12' order by 1
select sum(10 / g) filter (where g <> 0), array_agg(s::int order by id) filter (where s = '12') from t
select sum(10 / g) from t
select sum(s::int) from t
select count(*) from t where id * 100000000 > 0
select max(big * 2) from t
select max(big::int) from t
select (select id from k) from t
select id, case when id > 1 then (select name from k i where i.parent = k.id) end from k order by 1
select id, (select name from k i where i.parent = k.id) from k order by 1
select count(*) from (select s from (select case when id % 9 = 1 then 'x' else '12' end s from t offset 0) y where lpad(s, 2) = '12' union all select '40') x where s::int > 30
select k.id, x.v from k left join (select id, s::int as v from t where lpad(s, 2) = '12') x on x.v > 3 and x.id = k.id + 1
select k.id, x.v from k full join (select id, s::int as v from t where lpad(s, 2) = '12') x on x.v > 3 and x.id = k.id + 1
select id, (select count(*) from (select g, s::int as v from t where lpad(s, 2) = '12') x where x.v > k.id + 10 and x.g = k.id) from k
-- Aggregates
select count(*), count(n), sum(n), avg(n), min(n) = 0, max(iv) = '1 mon', sum(iv), avg(iv), min(c), max(a), sum(big), avg(big), sum(d), avg(d) from t
select g, stddev(big), variance(id), var_pop(d), stddev_pop(n), stddev(f), corr(f, id), regr_count(f, g) from t group by g order by g
select count(*), sum(n), avg(id), array_agg(s), stddev(n), mode() within group (order by s) from nothing
select count(*) from nothing group by n
select 1 from t having true
select 1 from nothing group by ()
select count(*) from t group by 1 + 1, 'a'::text
select count(distinct n), count(distinct iv), count(distinct j), count(distinct c), count(distinct (g, b)), sum(distinct d), avg(distinct g), variance(distinct g - 2), stddev(distinct f) from t
select sum(distinct n) = 8, array_agg(distinct g), string_agg(distinct s, ','), array_agg(distinct s order by s desc), max(distinct d) from t
select string_agg(s, c order by id), string_agg(s, '$1' order by n, id desc) filter (where b), array_agg(j order by id) from t
select array_agg(id), string_agg(s, '') from (select * from t order by f, id) s
select array(select id from t order by d desc, id limit 5), array(select id from nothing)
select g, percentile_cont(0.3) within group (order by f desc), percentile_disc(array[0.5, null]) within group (order by s), mode() within group (order by c) from t group by g
select n = 1, count(*) from t group by n
select g, c, grouping(g, c), count(*), sum(n) from t group by cube (g, c)
select a, iv is null, grouping(iv), count(*) from t group by rollup (a, iv)
select g, g + 0, count(g) from t group by grouping sets ((g), (g), (g + 0), ())
select count(*) from t group by grouping sets ((), ())
select 1 from nothing group by grouping sets ((), ())
select id, count(*) from nothing group by rollup (id)
select count(*) from (select from t group by rollup (g)) s
select sum(1e30 * n), sum(n / 3e20), sum(d * d * d * d), sum(null::numeric), sum(1.5) from t
select count(distinct random()), count(distinct r) from (select random() as r from t) s
select count(*) from (select random() as r from t) s where r <> r
select count(distinct gen_random_uuid()) from t
select id, (select sum(t.id + k.id) from t where t.g = k.id), (select count(*) + k.id from t where t.g = k.id), (select array_agg(t.id order by t.id) from t where t.g = k.id and t.id < 9) from k
select id, (select avg(n) from t where t.g = k.id), (select stddev(f) from t where t.g = k.id), (select coalesce(sum(n), -1) from t where t.g = k.id) from k
select sum(f + 1e308) from t
select sum(distinct f * 1e307) from t where f > 0
select sum(3e38::real) from t
select variance(f * 1e200) from t
-- Joins
select t.id, k.id from t full join k on t.g = k.id and t.id in (select parent + 5 from k)
select t.id, k.id from t join k on t.n = k.n
select t.id, k.id from t join k on t.d = k.d or t.c = k.c
select t.id, k.id from t join k on t.n < k.d and t.id = k.id + 1
select t.id, k.id from t left join k on t.n = k.n and k.id > 0 where t.id < 12
select t.id, k.id from t full join k on t.g = k.id and t.id < 9
select t.id, k.id from t full join k on t.n = k.n
select t.id, k.id from t right join k on t.g = k.id and t.id in (select id from k i where i.parent = k.parent)
select count(*) from t left join k on false
select count(*) from k full join nothing on true
select count(*) from (select from k) a, (select from k) b
select k.id, l.id from k left join lateral (select * from t where t.g = k.id order by n desc, id limit 2) l on l.id > 10
select k.id, l.id from k, lateral (select id from t order by id limit k.id offset k.parent) l
select k.id, x, o from k, generate_series(1, k.id) with ordinality g(x, o)
select k.id, x from k left join generate_series(1, k.id) x on x <> 2
select id, x from t, generate_series(ts, ts + iv, '10 days') x
select id, x, y from k, lateral (values (id, n), (parent, d)) v(x, y)
select id, (select count(i.id) from t left join k i on i.id = t.g and i.id = k.id) from k
select id, (select count(*) from (select id from t where g = k.id) a full join k i on i.id = a.id) from k
select k.id, x.id from k, lateral (select distinct on (c) id from t where g = k.id order by c, id) x
-- Subqueries
select id, n in (select n from k), d > all (select d from k where d < 9), c = any (select c from k where id < 2), g not in (select id from nothing) from t
select id, g in (select parent from k where k.id <= t.g), f < any (select d from k where k.id = t.g) from t
select id from t where (g, id) in (select id, id + 5 from k)
select id, (g, id) not in (select parent, id from k) from t
select id from k where not exists (select from t where t.g = k.id and t.n = k.n)
select id, (select n from t where t.id = k.id), (select a from t where t.id = k.id) from k
select id, (select (select k.id + i.id) from k i where i.id = k.parent) from k
select id, (select k.id), (select k.n where k.id > 0), exists (select 1 having k.id > 1) from k
select id, case id + 1 when (select 2) then 'a' when (select max(id) + 1 from k) then 'b' end, (select 1) = any (array[id, parent]), (select 1) between id and 2 from k
select id, nullif((select max(g) from t where g <= k.id), 1) from k
select * from (values ((select count(*) from k)), (2)) v
select id, (select array_agg(x) from generate_series(1, k.id) x) from k
select id, (select max(id) from k i where i.id <= k.id) + 1 = any (array[1, parent]), id::numeric = any ((select array_agg(n) from k)::numeric[]) from k
-- Set operations
select d from t where id < 4 union select d from k
select count(*) from (select n from t union select n from k) s
select g from t intersect all select id % 3 from t where id < 9
select g from t except all select id from k
select g, s from t except select id, 'x' from k
select x = 1, count(*) from (select n from t intersect all select n from k) s(x) group by x
select x = 1, count(*) from (select n from t except all select n from k) s(x) group by x
select count(*) from (select iv from t except select '720 hours') s
select count(*) from (select j from t intersect select '1') s
select from k intersect select from t
select from k except all select from nothing
select id, (select count(*) from (select g from t except select k.id) s) from k
(select id from t order by id desc limit 2) union all (select id from k order by id limit 2) order by 1
-- Common table expressions
with x as (select g, sum(n) as n from t group by g) select a.g, a.n - b.n from x a join x b on a.g = b.g + 1
with x as materialized (select random() as r from k) select count(*) from x a join x b using (r)
with x as materialized (select from k) select count(*) from x a, x b
with x as materialized (select id from k) select id, (select count(*) from x where x.id < k.id) from k
select id, (with x as materialized (select id from t where g = k.id) select count(*) from x a, x b) from k
with recursive tree(id, path) as (select id, array[id] from k where parent is null union all select k.id, array[tree.id, k.id] from k join tree on k.parent = tree.id) select * from tree
with recursive x(n) as (select 1 union select n % 5 + 1 from x) select * from x
with recursive x(n) as (select 1.0::numeric union select 1.00 from x) select count(*) from x
with recursive x(n) as (select 1 union all select n + 1 from x) select * from x limit 4
with recursive x(n) as (select 1 union all select n + 1 from x where n < (select count(*) from k)) select * from x a, x b
with recursive x(n) as (select 1 union all select n + y from x, (values (1), (2)) v(y) where n < 4) select * from x
select id, (with recursive x(n) as (select k.id union all select n - 1 from x where n > 0) select sum(n) from x) from k
-- Windows
select id, row_number() over w, rank() over (order by n), dense_rank() over (order by iv desc), percent_rank() over (order by c), cume_dist() over (order by j), ntile(7) over w from t window w as (order by id)
select id, lag(d) over w, lead(n, 2) over w, lag(d, g, 0.125) over w, lead(s, -1, 'none') over w, first_value(a) over w, last_value(iv) over w, nth_value(d, 3) over w, lag(id, null) over w from t window w as (partition by c order by id)
select ntile(0) over () from t
select nth_value(id, 0) over () from t
select ntile(null) over (), nth_value(id, null) over () from k
select id, sum(n) over w, avg(d) over w, stddev(f) over w, variance(big) over w, array_agg(s) over w, string_agg(s, '-') over w, count(*) filter (where b) over w, min(a) over w from t window w as (order by id rows between 2 preceding and 1 following)
select id, sum(id) over (order by g groups between 1 preceding and current row exclude ties), count(*) over (order by n groups between 1 following and 2 following exclude group), sum(id) over (order by id rows unbounded preceding exclude current row) from t
select id, count(*) over (order by g range between 1 preceding and 1 following), count(*) over (order by big desc range 9000000000000000000 preceding), count(*) over (order by big range between current row and 9000000000000000000 following) from t
select id, count(*) over (order by f range 0.5 preceding), count(*) over (order by r desc range between 0.5 following and 1 following), count(*) over (order by d range 0.125 preceding), count(*) over (order by n desc nulls last range 0.5 preceding) from t
select id, count(*) over (order by ts range '2 days' preceding), count(*) over (order by day desc range between '1 month' preceding and '1 month' following), count(*) over (order by tm range between '1 hour' following and '3 hours' following), count(*) over (order by iv range '1 day' preceding) from t
select x, count(*) over (order by x range between 1 preceding and 1 following) from (values ('NaN'::float8), ('NaN'), ('Infinity'), (1), (2), (null)) v(x)
select sum(id) over (rows -1 preceding) from t
select sum(id) over (rows null preceding) from t
select sum(id) over (order by ts range '-1 hour' preceding) from t
select id, sum(id) over (order by id rows 9223372036854775807 preceding) from k
select id, row_number() over () from (select id from t order by f, id) s
select g, rank() over (order by sum(n) desc), sum(count(*)) over () from t group by g
select * from (select g, id, row_number() over (partition by g order by n desc, id) as place from t) s where place <= 2
select id, count(*) over (partition by g), max(f) over (partition by g) from t
select id, (select max(r) from (select rank() over (order by n) r from t where g = k.id) s) from k
select id, first_value(x) over (order by x desc), x from (select id, -0.0::float8 * id as x from k) s
-- Expressions that mix DuckDB and Go
select id, case when b then d else n end, coalesce(d, 0.125), greatest(d, n, 2), case g when 1 then iv end from t order by id
select id, f * f / 2 + f * f / 3 - f * (f + 1) * (f + 2) * (f + 3) / 7 / 5 / 3, initcap((ts + iv)::text) || upper(s) from t order by id
select id, date_trunc('day', date_trunc('hour', ts + interval '1 hour') - interval '5 minutes')::date + 1, extract(epoch from ts) / 60 from t order by id
select id, d = 1.250, id = 2.0, n > 1, d in (0.5, 4.63, 1e40), c = 'A  ', j = '1', a > '{1}' from t order by id
select id, repeat('''', 5000) || s = 'x', s || E'\\''"$1' from t order by id
