"""What the programs for both versions of psycopg share."""
import contextlib
import datetime as dt
import decimal
import threading
import uuid

VALUES = [
    ("boolean", True), ("smallint", -32768), ("integer", 70000), ("bigint", 2**63 - 1),
    ("real", 0.25), ("double precision", -1.5e300), ("double precision", float("inf")),
    ("numeric", decimal.Decimal("-12345678901234567890.00120")), ("numeric(6,2)", decimal.Decimal("1.005")),
    ("text", "it's \\ \"é\" {😀},"), ("varchar(5)", "abc"), ("char(5)", "abc"), ("bytea", b"\x00\xff\\"),
    ("date", dt.date(1999, 12, 31)), ("time", dt.time(23, 59, 59, 999999)),
    ("timestamp", dt.datetime(1969, 7, 20, 20, 17, 40, 5)),
    ("timestamptz", dt.datetime(2024, 3, 31, 1, 30, tzinfo=dt.timezone(dt.timedelta(hours=-3)))),
    ("interval", dt.timedelta(days=-3, seconds=5, microseconds=7)), ("uuid", uuid.UUID(int=2**127 + 5)),
]
DOCUMENT = {"b": [1, 2.5, None], "a": "é"}


def columns(values):
    """Gives a table's definition and a row for it, with each value alone and in an array."""
    pairs = values + [(kind + "[]", [value, None]) for kind, value in values]
    return ", ".join(f"c{i} {kind}" for i, (kind, _) in enumerate(pairs)), [value for _, value in pairs]


def plain(value):
    if isinstance(value, list):
        return [plain(each) for each in value]
    return bytes(value) if isinstance(value, memoryview) else value


def show(label, cursor):
    for row in cursor.fetchall():
        for column, value in zip(cursor.description, row):
            print(label, tuple(column), repr(plain(value)))


@contextlib.contextmanager
def failing(kind):
    try:
        yield
    except kind as error:
        d = error.diag
        print(type(error).__name__, d.sqlstate, d.message_primary, d.message_detail, d.statement_position,
              d.table_name, d.column_name, d.constraint_name, sep=" | ")
    else:
        raise AssertionError(f"no {kind.__name__}")


def cancel(connection, canceled):
    """Cancels until the statement ends, since a request that overtakes it does nothing."""
    ended = threading.Event()

    def insist():
        while not ended.wait(0.02):
            connection.cancel()

    thread = threading.Thread(target=insist)
    thread.start()
    try:
        with failing(canceled):
            connection.cursor().execute("select pg_sleep(50)")
    finally:
        ended.set()
        thread.join()
