create table a (k int, v text, spare int);
create table b (k int, w text);
insert into a values (1, 'one', 0), (2, 'two', 0);
insert into b values (1, 'uno'), (3, 'tres');
create view v1 as select k, a.v from a where k > 1;
create view v2 as select * from public.b;
create view v3 (x, "Y") as select a.k, other.w from only a join b other using (k) -- a remark
;
create view v4 as with c as (select k + 10 as k from a), a as (select 7 as k) select k from a union all select k from c order by 1;
create view v5 as select * from v1 natural join (table b) b;
create view v6 as select (b).w from b;
create view v7 as select (select count(*) from b where w < v) from a;
\set define 'select rtrim(definition, '';'') from pg_views where schemaname = ''public'' order by viewname'
-- Each definition is run, and must give the view's rows whatever has become of the tables.
\set ECHO none
:define \gexec
alter table a rename to c;
:define \gexec
alter table b rename to a;
alter table a add column v text default 'new';
:define \gexec
alter table c rename k to id;
alter table a rename w to "W w";
:define \gexec
