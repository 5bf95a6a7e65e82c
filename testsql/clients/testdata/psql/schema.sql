create table devices (
  id serial primary key,
  name varchar(40) not null unique,
  kind char(3) default 'abc',
  site text default 'north' check (site in ('north', 'south')),
  price numeric(8,2) default 1.5 check (price >= 0),
  tags text[] default '{}',
  config jsonb default '{"on": true}',
  token uuid default gen_random_uuid(),
  active boolean not null default true,
  added timestamptz(3) default now(),
  constraint named check (length(name) > 0 and name not like 'x%' or not active)
);
create table readings (
  n bigint generated always as identity,
  device int not null,
  ts timestamp not null default current_timestamp,
  temp double precision default -1 check (temp between -50 and 150),
  level real default 0.5,
  span interval default '1 hour',
  day date default current_date,
  raw bytea,
  unique (device, ts)
);
create index on readings (ts desc, device);
create table "Odd Name" ("select" smallserial, "Two Words" time(0), gone int, primary key ("select", "Two Words"));
alter table "Odd Name" drop column gone;
create unique index "Odd Index" on "Odd Name" ("Two Words");
create table checked (
  a int check (a <> all (array[1, 2]) and a not in (7, 8) and nullif(a, 0) > 1),
  b boolean check (b is not true or (a > 3) is false),
  c varchar(9) check (trim(c) <> '' and position('a' in c) > 0 and c in ('a', 'b') and nullif(c, '') is not null),
  d numeric(5,2) check (nullif(d, 0) is distinct from 1 and coalesce(d, 0) < 9),
  e jsonb check (e ? 'a' and e ->> 'b' ~ '^x')
);
create index on checked (a nulls first, b desc nulls last, c nulls last, d desc nulls first);
create view warm as select device, max(temp) as temp from readings where temp > 20 group by device;
