create table t (id int primary key, n int)
insert into t values (1, 10), (2, 20), (3, 30)
begin
insert into t values (4, 40), (5, 50)
update t set n = n + 1 where id in (2, 4)
delete from t where id in (3, 5)
select * from t
savepoint a
insert into t values (6, 0), (4, 0)
rollback to a
insert into t values (1, 0)
rollback to a
insert into t values (3, 33), (5, 55)
update t set n = n + 1 where id = 2
select * from t where id = 2
savepoint b
delete from t
select count(*) from t
rollback to b
select * from t where id = 5
insert into t select id + 10, n from t
update t set id = 0 where id = 1
update t set id = 1 where id = 2
update t set id = 2 where id = 0
select sum(n), count(*) from t
select * from t order by n desc limit 2
commit
select * from t
begin
insert into t values (7, 70)
savepoint c
truncate t
insert into t values (1, 1), (7, 7)
select * from t
rollback to c
select * from t
rollback
select * from t
begin
truncate t
insert into t values (1, 1)
commit
select * from t
begin
insert into t values (2, 2)
update t set n = 5 where id = 1
alter table t add column extra int default 9
insert into t values (3, 3, 3)
select * from t
commit
select * from t
truncate t
select * from t
