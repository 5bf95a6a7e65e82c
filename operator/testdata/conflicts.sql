create table t (k int primary key, alias text unique, n int not null)
insert into t values (1, 'a', 1), (2, 'b', 1), (1, 'c', 5) on conflict do nothing returning *
insert into t values (3, 'a', 1), (4, 'd', 1) on conflict do nothing returning *
insert into t values (3, 'a', 1) on conflict (k) do nothing
insert into t values (1, 'b', 1) on conflict (alias) do nothing
insert into t values (1, 'z', 10), (5, 'e', 1) on conflict (k) do update set n = t.n + excluded.n returning *
insert into t values (1, 'z', 1), (1, 'y', 1) on conflict (k) do update set n = 0
insert into t values (9, 'z', 1), (9, 'y', 1) on conflict (k) do update set n = 0
insert into t values (1, 'z', 1), (1, 'y', 1) on conflict (k) do update set n = 0 where t.n < 0
insert into t values (1, 'b', 1) on conflict (k) do update set alias = excluded.alias
insert into t values (1, 'q', 1) on conflict (k) do update set n = null
insert into t values (1, 'q', null) on conflict (k) do nothing
insert into t values (1, 'q', 1), (1, 'r', 2) on conflict (k) do update set k = 20 returning *
with recursive s (g) as (values (1) union all select g + 1 from s where g < 2500) insert into t select g, null, g from s on conflict (k) do update set n = t.n + excluded.n
begin
insert into t values (3000, 'new', 1)
insert into t values (3000, 'x', 2), (2, 'y', 2) on conflict (k) do update set n = t.n + excluded.n returning *
insert into t values (3000, 'x', 2), (2, 'y', 2) on conflict (k) do update set n = t.n + excluded.n returning *
commit
select count(*), sum(n), count(alias) from t
create table prices (p float8 primary key)
begin
insert into prices values ('0'), ('-0'), ('NaN'), ('NaN') on conflict do nothing
commit
select * from prices
