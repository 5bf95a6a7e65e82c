create table t (id serial primary key, big bigint generated always as identity, v text)
insert into t (v) values ('a'), ('b') returning *
insert into t (id, v) values (default, 'c'), (50, 'd') returning *
begin
insert into t (v) values ('lost')
rollback
insert into t (v) select 'e' from t returning id, big
begin
truncate t restart identity
insert into t (v) values ('lost') returning *
rollback
insert into t (v) values ('f') returning *
begin
truncate t restart identity
insert into t (v) values ('g'), ('h')
commit
insert into t (v) values ('i')
select * from t
truncate t restart identity
insert into t (v) values ('j') returning *
create table small (id smallserial, v int)
with recursive s (g) as (values (1) union all select g + 1 from s where g < 2500) insert into small (v) select g from s
select count(distinct id), min(id), max(id), count(*) filter (where id = v) from small
