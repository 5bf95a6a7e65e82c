import java.io.StringReader;
import java.io.StringWriter;
import java.sql.*;
import java.util.*;
import java.util.concurrent.*;
import org.postgresql.PGConnection;
import org.postgresql.jdbc.AutoSave;

/** Batches, transactions, fetch sizes, timeouts and cancels. */
class Statements extends Account {
    static final String TOTALS = "select count(*), sum(id), max(note) from items";

    static void run(Connection c, Connection other) throws Exception {
        update(c, "create table items (id int primary key, note text, serial_number serial)");
        batches(c);
        transactions(c, other);
        fetches(c);
        interruptions(c);
        changedTable(c);
    }

    static int[] batch(PreparedStatement s, int... ids) throws SQLException {
        for (int id : ids) {
            s.setInt(1, id);
            s.addBatch();
        }
        return s.executeBatch();
    }

    static void batches(Connection c) throws Exception {
        try (PreparedStatement s = c.prepareStatement("insert into items (id) values (?)", new String[] {"id", "serial_number"})) {
            show("batch with keys", () -> batch(s, 1, 2, 3));
            show("keys", s::getGeneratedKeys);
        }
        try (PreparedStatement s = c.prepareStatement("insert into items (id) values (?)")) {
            show("long batch", () -> batch(s, java.util.stream.IntStream.rangeClosed(4, 300).toArray()));
            refused("batch with a duplicate", () -> batch(s, 301, 1, 302));
        }
        try (PreparedStatement s = c.prepareStatement("update items set note = 'early' where id < ?")) {
            show("batch of updates", () -> batch(s, 0, 3, 5));
        }
        try (Statement s = c.createStatement()) {
            s.addBatch("insert into items (id) values (400), (401)");
            s.addBatch("delete from items where id = 400");
            show("mixed batch", s::executeBatch);
        }
        var copy = c.unwrap(PGConnection.class).getCopyAPI();
        show("copy in", () -> copy.copyIn("copy items (id, note) from stdin csv", new StringReader("402,\"a,b\"\n")));
        StringWriter out = new StringWriter();
        show("copy out", () -> copy.copyOut("copy (select id, note from items where id > 300 order by id) to stdout", out) + " " + out);
        show("after batches", () -> query(c, TOTALS));
    }

    static void transactions(Connection c, Connection other) throws Exception {
        c.setAutoCommit(false);
        update(c, "insert into items (id) values (500)");
        Savepoint point = c.setSavepoint();
        update(c, "insert into items (id) values (501)");
        refused("duplicate", () -> update(c, "insert into items (id) values (1)"));
        refused("aborted", () -> query(c, TOTALS));
        c.rollback(point);
        c.releaseSavepoint(point);
        show("own writes", () -> query(c, TOTALS));
        show("others before commit", () -> query(other, TOTALS));
        c.commit();
        show("others after commit", () -> query(other, TOTALS));
        update(c, "delete from items");
        c.rollback();

        c.unwrap(PGConnection.class).setAutosave(AutoSave.ALWAYS);
        update(c, "insert into items (id) values (502)");
        refused("under autosave", () -> update(c, "insert into items (id) values (502)"));
        c.commit();
        c.unwrap(PGConnection.class).setAutosave(AutoSave.NEVER);

        c.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        c.setReadOnly(true);
        refused("read only", () -> update(c, "delete from items"));
        c.rollback();
        c.setReadOnly(false);
        c.setAutoCommit(true);
        show("after transactions", () -> query(other, TOTALS));
    }

    static void fetches(Connection c) throws Exception {
        c.setAutoCommit(false);
        try (PreparedStatement s = c.prepareStatement("select id from items where id <= ? order by id");
             Statement beside = c.createStatement()) {
            for (int size : new int[] {1, 7, 10, 19, 20, 21, 3}) {
                s.setFetchSize(size);
                s.setInt(1, 20);
                beside.setFetchSize(2);
                ResultSet up = s.executeQuery(), down = beside.executeQuery("select id from items order by id desc");
                List<String> pairs = new ArrayList<>();
                while (up.next() && down.next()) {
                    pairs.add(up.getInt(1) + "/" + down.getInt(1));
                }
                show("two portals, fetching " + size, () -> pairs);
            }
            s.setMaxRows(5);
            show("max rows", s::executeQuery);
        }
        c.commit();
        c.setAutoCommit(true);
        try (Statement s = c.createStatement(ResultSet.TYPE_SCROLL_INSENSITIVE, ResultSet.CONCUR_UPDATABLE)) {
            ResultSet rows = s.executeQuery("select id, note from items order by id");
            rows.absolute(9);
            rows.updateString("note", "through a result");
            rows.updateRow();
            rows.refreshRow();
            show("updated result", () -> query(c, "select id from items where note = 'through a result'"));
        }
    }

    static void interruptions(Connection c) throws Exception {
        String endless = "select sum(a.id + b.id + c.id + d.id + e.id) from items a, items b, items c, items d, items e";
        try (Statement s = c.createStatement()) {
            s.unwrap(org.postgresql.jdbc.PgStatement.class).setQueryTimeoutMs(400);
            refused("query timeout", () -> s.executeQuery(endless));
            s.setQueryTimeout(0);

            s.execute("begin; set local statement_timeout = 50");
            refused("statement_timeout", () -> s.executeQuery(endless));
            s.execute("rollback");

            // A cancel that comes before its query is lost, and the driver sends only one for each execution.
            ScheduledExecutorService canceller = Executors.newSingleThreadScheduledExecutor();
            canceller.scheduleWithFixedDelay(() -> {
                try {
                    c.unwrap(PGConnection.class).cancelQuery();
                } catch (SQLException e) {
                    e.printStackTrace();
                }
            }, 50, 200, TimeUnit.MILLISECONDS);
            try {
                refused("cancel", () -> s.executeQuery(endless));
            } finally {
                canceller.shutdown();
                canceller.awaitTermination(1, TimeUnit.MINUTES);
            }
        }
        show("after interruptions", () -> query(c, TOTALS));
    }

    /** The driver prepares a statement again if it knows the server's complaint that the columns have changed. */
    static void changedTable(Connection c) throws Exception {
        try (PreparedStatement s = c.prepareStatement("select * from items where id = 1")) {
            for (int run = 0; run < RUNS; run++) {
                show("before a new column", s::executeQuery);
            }
            update(c, "alter table items add column extra int");
            show("after a new column", s::executeQuery);
        }
    }
}
