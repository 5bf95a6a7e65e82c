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
create view warm as select device, max(temp) as temp from readings where temp > 20 group by device;
