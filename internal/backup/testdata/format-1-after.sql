update kinds set n = n + 10 where n < 3;
insert into kinds (n, t, num) values (4, 'late', 1e-20);
delete from readings where ts < '2026-03-01 03:00Z';
update readings set ts = ts + interval '1 day' where ts = '2026-03-01 05:00Z';
delete from devices where name = 'old';
insert into devices (name, rating) values ('d2', 5);
