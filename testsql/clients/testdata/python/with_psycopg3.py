import sys

import psycopg
from psycopg import errors
from psycopg.types import TypeInfo
from psycopg.types.json import Json, Jsonb

from common import DOCUMENT, VALUES, cancel, columns, failing, show

conn = psycopg.connect(sys.argv[1], autocommit=True, options="-c TimeZone=Europe/Berlin")
cur = conn.cursor()

definition, row = columns(VALUES + [("json", Json(DOCUMENT)), ("jsonb", Jsonb(DOCUMENT))])
cur.execute(f"create table every ({definition})")
for mark, binary in ("%t", False), ("%b", True):
    # A list of strings in binary is a text[], and so on: each is assigned to its column's type.
    cur.execute(f"insert into every values ({', '.join([mark] * len(row))})", row)
    show("stored " + mark, cur.execute("select * from every", binary=binary))
    show("echoed " + mark, cur.execute(f"select {', '.join([mark] * len(row))}", row, binary=binary))
    for form in "text", "csv", "binary":
        with cur.copy(f"copy every to stdout (format {form})") as copy:
            data = b"".join(copy)
        print(form, data)
        cur.execute("truncate every")
        with cur.copy(f"copy every from stdin (format {form})") as copy:
            copy.write(data)
    show("copied " + mark, cur.execute("delete from every returning *", binary=not binary))
for name in "numeric", "timestamptz", "hstore":
    info = TypeInfo.fetch(conn, name)
    print(name, info and (info.oid, info.array_oid, info.regtype, info.delimiter))

cur.execute("create table t (id int primary key, name text)")
cur.executemany("insert into t values (%s, %s) returning id", [(i, f"v{i}") for i in range(20)], returning=True)
print(cur.fetchall(), cur.nextset(), cur.fetchall())
# The sixth run prepares the statement, and a rollback then deallocates it.
for i in range(8):
    print(cur.execute("select name from t where id = any(%s) order by id limit %s", [[i, i + 1], 5]).fetchall())
with conn.transaction():
    cur.execute("delete from t where id < %s", [3])
    with failing(errors.UniqueViolation), conn.transaction():
        cur.execute("delete from t where id = 3")
        cur.execute("insert into t values (10, 'twice')")
    print(conn.info.transaction_status, cur.execute("select min(id) from t").fetchall())

with conn.pipeline() as pipeline:
    with failing(errors.UniqueViolation):
        conn.execute("insert into t values (%s, 'undone')", [30])
        conn.execute("insert into t values (%s, 'twice')", [10])
        pipeline.sync()
    conn.execute("insert into t values (%s, 'kept')", [31])
    print(conn.execute("select * from t where id >= 30").fetchall())

for binary in False, True:
    with conn.transaction(), conn.cursor("named", binary=binary) as named:
        named.itersize = 4
        named.execute("select id, name from t where id > %s order by id", [5])
        print(named.description, named.fetchmany(3))
        named.scroll(2)
        print(list(named))

try:
    with cur.copy("copy t from stdin") as copy:
        copy.write_row((40, "abandoned"))
        raise KeyError
except (KeyError, errors.QueryCanceled) as error:
    print(type(error).__name__, cur.execute("select count(*) from t").fetchall())
cancel(conn, errors.QueryCanceled)
