create table t (id int primary key, code text unique, n int not null default 0, note text, constraint small check (n < 100), constraint even check (n % 2 = 0))
select count(*), sum(n) from t
update t set n = 2
delete from t
insert into t values (1, 'a', 2, null), (2, 'b', 4, 'x'), (3, null, 6, null), (4, null, 8, null)
insert into t values (5, 'e', 2, null), (1, 'f', 2, null)
insert into t values (5, 'e', 2, null), (6, 'e', 2, null)
insert into t values (5, 'e', null, repeat('é', 40))
insert into t values (5, 'e', 101, 'x' || repeat('é', 40))
insert into t values (5, 'e', 102, null)
insert into t (id) values (5) returning 1 / n
insert into t (id) values (5) returning id, n, code
update t set code = 'a' where id = 2
update t set n = n + 1
update t set n = null where id = 1
update t set id = id + 1
update t set id = id + 10 where id > 3 returning id
update t set n = t.n + 2 from (values (1), (1), (2)) v (id) where v.id = t.id returning t.id, v.id, n
delete from t using (values (3), (3)) v (id) where v.id = t.id returning t.*
insert into t select id + 100, code || '!', n, note from t
select * from t
select code is null, count(*), max(n) from t group by 1
select a.id, b.id from t a join t b on b.id = a.id + 100 where a.n > 0
