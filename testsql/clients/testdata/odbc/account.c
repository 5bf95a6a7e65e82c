// Uses a database through psqlODBC and prints all that it sees. The argument is a connection string.
#include <sql.h>
#include <sqlext.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TEXT(s) (SQLCHAR *)(s), SQL_NTS
#define ANY NULL, 0
#define COUNT(array) (sizeof(array) / sizeof *(array))
// MUST ends the program if a call fails, and SHOW then prints its rows.
#define MUST(call) must(#call, call)
#define SHOW(call) (MUST(call), puts(#call), rows())

static SQLHDBC connection;
static SQLHSTMT s;

static void must(const char *what, SQLRETURN result) {
    if (SQL_SUCCEEDED(result) || result == SQL_NO_DATA) return;
    SQLCHAR state[6] = "", message[1024] = "";
    if (!SQL_SUCCEEDED(SQLGetDiagRec(SQL_HANDLE_STMT, s, 1, state, NULL, message, sizeof message, NULL)))
        SQLGetDiagRec(SQL_HANDLE_DBC, connection, 1, state, NULL, message, sizeof message, NULL);
    printf("%s: %s %s\n", what, state, message);
    exit(1);
}

static void rows(void) {
    SQLSMALLINT width;
    MUST(SQLNumResultCols(s, &width));
    for (SQLRETURN next; width > 0 && (next = SQLFetch(s)) != SQL_NO_DATA; puts("")) {
        MUST(next);
        for (int i = 1; i <= width; i++) {
            char name[64], value[1024];
            SQLLEN length;
            MUST(SQLColAttribute(s, i, SQL_DESC_NAME, name, sizeof name, NULL, NULL));
            MUST(SQLGetData(s, i, SQL_C_CHAR, value, sizeof value, &length));
            // Each server numbers its own tables.
            if (strcmp(name, "TABLE OID") != 0) printf(" %s=%s", name, length == SQL_NULL_DATA ? "NULL" : value);
        }
    }
    MUST(SQLFreeStmt(s, SQL_CLOSE));
}

static void run(const char *sql) {
    SQLLEN changed;
    must(sql, SQLExecDirect(s, TEXT(sql)));
    MUST(SQLRowCount(s, &changed));
    printf("%s: %ld\n", sql, (long)changed);
    rows();
}

static void refused(const char *sql) {
    SQLCHAR state[6] = "";
    if (SQLExecDirect(s, TEXT(sql)) != SQL_ERROR) {
        printf("%s did not fail\n", sql);
        exit(1);
    }
    SQLGetDiagRec(SQL_HANDLE_STMT, s, 1, state, NULL, NULL, 0, NULL);
    printf("%s: %s\n", sql, state);
    MUST(SQLFreeStmt(s, SQL_CLOSE));
}

static void describe(const char *sql) {
    const int numbers[] = {SQL_DESC_CONCISE_TYPE, SQL_DESC_PRECISION, SQL_DESC_SCALE, SQL_DESC_NULLABLE, SQL_DESC_AUTO_UNIQUE_VALUE};
    const int texts[] = {SQL_DESC_NAME, SQL_DESC_TYPE_NAME, SQL_DESC_BASE_TABLE_NAME, SQL_DESC_BASE_COLUMN_NAME};
    SQLSMALLINT width;
    MUST(SQLPrepare(s, TEXT(sql)));
    MUST(SQLNumResultCols(s, &width));
    for (int column = 1; column <= width; column++, puts("")) {
        for (size_t i = 0; i < COUNT(texts); i++) {
            char text[64];
            MUST(SQLColAttribute(s, column, texts[i], text, sizeof text, NULL, NULL));
            printf(" %s", text);
        }
        for (size_t i = 0; i < COUNT(numbers); i++) {
            SQLLEN number = 0;
            MUST(SQLColAttribute(s, column, numbers[i], NULL, 0, NULL, &number));
            printf(" %ld", (long)number);
        }
    }
    MUST(SQLFreeStmt(s, SQL_CLOSE));
}

static void catalog(void) {
    run("create table sensors (id serial primary key, name varchar(20) not null unique, price numeric(8,2) default 1.5, tags text[])");
    run("create table readings (sensor int, ts timestamptz default now(), temp float8, primary key (ts, sensor))");
    run("create index readings_by_sensor on readings (sensor, ts desc)");
    run("create view latest as select sensor, max(ts) as ts from readings group by sensor");
    SHOW(SQLTables(s, ANY, TEXT("public"), TEXT("%"), TEXT("TABLE,VIEW")));
    SHOW(SQLTables(s, TEXT(SQL_ALL_CATALOGS), TEXT(""), TEXT(""), TEXT("")));
    SHOW(SQLTables(s, TEXT(""), TEXT(SQL_ALL_SCHEMAS), TEXT(""), TEXT("")));
    const char *tables[] = {"sensors", "readings", "latest", "absent"};
    for (size_t i = 0; i < COUNT(tables); i++) {
        const char *table = tables[i];
        SHOW(SQLColumns(s, ANY, TEXT("public"), TEXT(table), ANY));
        SHOW(SQLPrimaryKeys(s, ANY, TEXT("public"), TEXT(table)));
        SHOW(SQLStatistics(s, ANY, TEXT("public"), TEXT(table), SQL_INDEX_ALL, SQL_QUICK));
        SHOW(SQLForeignKeys(s, ANY, TEXT("public"), TEXT(table), ANY, ANY, ANY));
        SHOW(SQLForeignKeys(s, ANY, ANY, ANY, ANY, TEXT("public"), TEXT(table)));
        SHOW(SQLTablePrivileges(s, ANY, TEXT("public"), TEXT(table)));
    }
    SHOW(SQLSpecialColumns(s, SQL_BEST_ROWID, ANY, TEXT("public"), TEXT("sensors"), SQL_SCOPE_SESSION, SQL_NULLABLE));
    SHOW(SQLProcedures(s, ANY, TEXT("public"), TEXT("%")));
    SHOW(SQLProcedureColumns(s, ANY, TEXT("public"), TEXT("%"), ANY));
    SHOW(SQLGetTypeInfo(s, SQL_ALL_TYPES));
    describe("select id, name as label, price, id + 1 as next from sensors");
    describe("select * from latest");
}

static void parameters(void) {
    struct {
        SQLSMALLINT c, sql;
        void *value;
        SQLLEN length;
    } values[] = {
        {SQL_C_BIT, SQL_BIT, &(SQLCHAR){1}, 0},
        {SQL_C_SSHORT, SQL_SMALLINT, &(SQLSMALLINT){-32768}, 0},
        {SQL_C_SLONG, SQL_INTEGER, &(SQLINTEGER){2147483647}, 0},
        {SQL_C_SBIGINT, SQL_BIGINT, &(SQLBIGINT){-9007199254740993}, 0},
        {SQL_C_FLOAT, SQL_REAL, &(SQLREAL){1.5f}, 0},
        {SQL_C_DOUBLE, SQL_DOUBLE, &(SQLDOUBLE){-1e-300}, 0},
        {SQL_C_CHAR, SQL_NUMERIC, "-12345.678", SQL_NTS},
        {SQL_C_CHAR, SQL_VARCHAR, "it's \\ here", SQL_NTS},
        {SQL_C_BINARY, SQL_VARBINARY, "\0\xff\\", 3},
        {SQL_C_TYPE_DATE, SQL_TYPE_DATE, &(SQL_DATE_STRUCT){2024, 2, 29}, 0},
        {SQL_C_TYPE_TIME, SQL_TYPE_TIME, &(SQL_TIME_STRUCT){23, 59, 58}, 0},
        {SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, &(SQL_TIMESTAMP_STRUCT){2024, 2, 29, 1, 2, 3, 456000000}, 0},
        {SQL_C_TYPE_TIMESTAMP, SQL_TYPE_TIMESTAMP, &(SQL_TIMESTAMP_STRUCT){1969, 7, 20, 20, 17, 40, 0}, 0},
        {SQL_C_CHAR, SQL_VARCHAR, "1 day 02:03:04", SQL_NTS},
        {SQL_C_GUID, SQL_GUID, &(SQLGUID){0xa0eebc99, 0x9c0b, 0x4ef8, {1, 2, 3, 4, 5, 6, 7, 8}}, 0},
        {SQL_C_CHAR, SQL_VARCHAR, "{\"b\": 1, \"a\": null}", SQL_NTS},
        {SQL_C_CHAR, SQL_VARCHAR, "{1,NULL}", SQL_NTS},
    };
    // The driver gives SET no row count.
    SHOW(SQLExecDirect(s, TEXT("set time zone 'Asia/Kolkata'")));
    run("create table samples (a bool, b int2, c int4, d int8, e real, f float8, g numeric(10,3), h text, i bytea,"
        " j date, k time, l timestamp, m timestamptz, n interval, o uuid, p jsonb, q int[])");
    for (size_t i = 0; i < COUNT(values); i++)
        MUST(SQLBindParameter(s, i + 1, SQL_PARAM_INPUT, values[i].c, values[i].sql, 30, 6, values[i].value, 0, &values[i].length));
    const char *statements[] = {
        "insert into samples values (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        "select * from samples where a = ? and b = ? and c = ? and d = ? and e = ? and f = ? and g = ? and h = ? and i = ?"
        " and j = ? and k = ? and l = ? and m = ? and n = ? and o = ? and p = ? and q = ?",
    };
    for (size_t i = 0; i < COUNT(statements); i++) {
        MUST(SQLPrepare(s, TEXT(statements[i])));
        for (int again = 0; again < 2; again++) SHOW(SQLExecute(s));
    }
    for (size_t i = 0; i < COUNT(values); i++) values[i].length = SQL_NULL_DATA;
    MUST(SQLExecDirect(s, TEXT(statements[0])));
    MUST(SQLFreeStmt(s, SQL_RESET_PARAMS));
    run("select * from samples where a is null");

    // The driver can ask for parameters' types only if it prepares statements on the server.
    SQLUSMALLINT describes;
    MUST(SQLGetFunctions(connection, SQL_API_SQLDESCRIBEPARAM, &describes));
    MUST(SQLPrepare(s, TEXT(statements[0])));
    for (size_t i = 1; describes && i <= COUNT(values); i++) {
        SQLSMALLINT type;
        MUST(SQLDescribeParam(s, i, &type, NULL, NULL, NULL));
        printf("parameter %zu: %d\n", i, type);
    }
    describe("select * from samples");
    run("select {fn ucase('a')}, {d '2024-01-02'}, {fn timestampadd(SQL_TSI_DAY, 1, {ts '2024-01-02 03:04:05'})}");
}

static void batch(void) {
    SQLINTEGER ids[120];
    for (size_t i = 0; i < COUNT(ids); i++) ids[i] = i + 1;
    run("create table items (id int primary key)");
    MUST(SQLSetStmtAttr(s, SQL_ATTR_PARAMSET_SIZE, (SQLPOINTER)COUNT(ids), 0));
    MUST(SQLBindParameter(s, 1, SQL_PARAM_INPUT, SQL_C_SLONG, SQL_INTEGER, 0, 0, ids, 0, NULL));
    SHOW(SQLExecDirect(s, TEXT("insert into items values (?)")));
    MUST(SQLSetStmtAttr(s, SQL_ATTR_PARAMSET_SIZE, (SQLPOINTER)1, 0));
    SHOW(SQLExecDirect(s, TEXT("select id from items where id - 100 > ? order by id")));
    MUST(SQLFreeStmt(s, SQL_RESET_PARAMS));
}

// The driver sets a savepoint around each statement, so an error undoes only its own.
static void transactions(void) {
    MUST(SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_OFF, 0));
    run("insert into items values (200)");
    refused("insert into items values (201), (1)");
    refused("select absent from items");
    run("update items set id = 202 where id = 2");
    MUST(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_COMMIT));
    run("delete from items");
    MUST(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_ROLLBACK));

    // A result outlives its transaction.
    MUST(SQLExecDirect(s, TEXT("select id from items where id > 100 order by id")));
    MUST(SQLFetch(s));
    SHOW(SQLEndTran(SQL_HANDLE_DBC, connection, SQL_COMMIT));
    MUST(SQLSetConnectAttr(connection, SQL_ATTR_AUTOCOMMIT, (SQLPOINTER)SQL_AUTOCOMMIT_ON, 0));
    run("select count(*), sum(id) from items");
}

static void scrolling(void) {
    const struct { int direction, offset; } moves[] = {
        {SQL_FETCH_ABSOLUTE, 50}, {SQL_FETCH_PRIOR, 0}, {SQL_FETCH_LAST, 0}, {SQL_FETCH_RELATIVE, -30}, {SQL_FETCH_FIRST, 0},
    };
    MUST(SQLFreeHandle(SQL_HANDLE_STMT, s));
    MUST(SQLAllocHandle(SQL_HANDLE_STMT, connection, &s));
    MUST(SQLSetStmtAttr(s, SQL_ATTR_CURSOR_TYPE, (SQLPOINTER)SQL_CURSOR_STATIC, 0));
    MUST(SQLExecDirect(s, TEXT("select id from items order by id")));
    for (size_t i = 0; i < COUNT(moves); i++) {
        SQLINTEGER id;
        MUST(SQLFetchScroll(s, moves[i].direction, moves[i].offset));
        MUST(SQLGetData(s, 1, SQL_C_SLONG, &id, 0, NULL));
        printf("scrolled to %d\n", (int)id);
    }
    MUST(SQLFreeStmt(s, SQL_CLOSE));
}

int main(int argc, char **argv) {
    SQLHENV environment;
    if (argc != 2) return 2;
    MUST(SQLAllocHandle(SQL_HANDLE_ENV, SQL_NULL_HANDLE, &environment));
    MUST(SQLSetEnvAttr(environment, SQL_ATTR_ODBC_VERSION, (SQLPOINTER)SQL_OV_ODBC3, 0));
    MUST(SQLAllocHandle(SQL_HANDLE_DBC, environment, &connection));
    MUST(SQLDriverConnect(connection, NULL, TEXT(argv[1]), NULL, 0, NULL, SQL_DRIVER_NOPROMPT));
    MUST(SQLAllocHandle(SQL_HANDLE_STMT, connection, &s));
    catalog();
    parameters();
    batch();
    transactions();
    scrolling();
    MUST(SQLDisconnect(connection));
    return 0;
}
