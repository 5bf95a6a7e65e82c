import io
import sys

import psycopg2
from psycopg2 import errors, extras

from common import DOCUMENT, VALUES, cancel, columns, failing, show

extras.register_uuid()
conn = psycopg2.connect(sys.argv[1], options="-c TimeZone=Europe/Berlin")
cur = conn.cursor()
print(conn.server_version // 10000, conn.encoding)

definition, row = columns(VALUES)
cur.execute(f"create table every ({definition}, j json, jb jsonb)")
row += [extras.Json(DOCUMENT)] * 2
for values in row, [None] * len(row):
    cur.execute(f"insert into every values ({', '.join(['%s'] * len(row))})", values)
conn.commit()
cur.execute("select * from every order by c0")
show("stored", cur)
for value in row:
    cur.execute("select %s", [value])
    show("echoed", cur)

cur.execute("create table t (id int primary key, name text not null check (name <> ''))")
extras.execute_values(cur, "insert into t values %s", [(i, f"v{i}") for i in range(50)], page_size=20)
extras.execute_batch(cur, "update t set name = %s where id = %s", [("b", i) for i in range(5)])
cur.executemany("delete from t where id in %s", [((7, 8),), ((9, 99),)])
print(cur.rowcount, cur.statusmessage, conn.info.transaction_status)
conn.commit()
for bad in (1, "twice"), (100, None), (100, ""):
    with failing(psycopg2.IntegrityError):
        cur.execute("insert into t values (%s, %s)", bad)
    with failing(errors.InFailedSqlTransaction):
        cur.execute("select 1")
    conn.rollback()

for hold in False, True:
    with conn.cursor("named", withhold=hold) as named:
        named.itersize = 7
        named.execute("select id from t where id > %s order by id", [20])
        print(named.fetchmany(3))
        named.scroll(2)
        if hold:
            conn.commit()
        print(list(named))

cur.copy_from(io.StringIO("60\ta\\tb\n61\tc\n"), "t", columns=("id", "name"))
out = io.StringIO()
cur.copy_expert("copy (select * from t order by id) to stdout with csv header", out)
print(cur.rowcount, repr(out.getvalue()))
cur.callproc("lower", ["ABC"])
show("called", cur)
conn.commit()

conn.set_session(readonly=True, isolation_level="READ COMMITTED")
with failing(errors.ReadOnlySqlTransaction):
    cur.execute("delete from t")
conn.reset()
cancel(conn, errors.QueryCanceled)
