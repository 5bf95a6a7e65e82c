import java.sql.*;
import java.util.*;

/** Uses a database through pgJDBC and prints all that it sees. The argument is a JDBC URL. */
public class Account {
    /** The driver prepares a statement by name on its fifth run, and asks for binary results from the sixth. */
    static final int RUNS = 7;

    interface Step {
        Object run() throws Exception;
    }

    public static void main(String[] args) throws Exception {
        // The driver sends the JVM's zone at start-up.
        TimeZone.setDefault(TimeZone.getTimeZone("GMT+05:30"));
        try (Connection c = DriverManager.getConnection(args[0]); Connection other = DriverManager.getConnection(args[0])) {
            Metadata.run(c);
            Values.run(c);
            Statements.run(c, other);
        }
    }

    /** Prints what a step gives. An error ends the program. */
    static void show(String name, Step step) throws Exception {
        Object result = step.run();
        if (result instanceof ResultSet rows) {
            rows(rows).forEach(row -> System.out.println(name + ": " + row));
            System.out.println(name + ": end");
        } else {
            System.out.println(name + ": " + text(result));
        }
    }

    /** Prints the SQLSTATE of a step that must fail. */
    static void refused(String name, Step step) throws Exception {
        try {
            step.run();
        } catch (SQLException e) {
            System.out.println(name + ": " + e.getSQLState() + (e instanceof BatchUpdateException b ? " " + text(b.getUpdateCounts()) : ""));
            return;
        }
        throw new AssertionError(name + " did not fail");
    }

    static List<String> rows(ResultSet rows) throws SQLException {
        List<String> all = new ArrayList<>();
        try (rows) {
            while (rows.next()) {
                StringJoiner row = new StringJoiner(" ");
                for (int i = 1; i <= rows.getMetaData().getColumnCount(); i++) {
                    row.add(rows.getMetaData().getColumnLabel(i) + "=" + text(rows.getObject(i)));
                }
                all.add(row.toString());
            }
        }
        return all;
    }

    static String text(Object value) throws SQLException {
        if (value instanceof Array array) {
            return array.getBaseTypeName() + text(array.getArray());
        }
        return Arrays.deepToString(new Object[] {value}).replaceAll("(?s)^.|.$", "");
    }

    static int update(Connection c, String sql) throws SQLException {
        try (Statement s = c.createStatement()) {
            return s.executeUpdate(sql);
        }
    }

    static ResultSet query(Connection c, String sql) throws SQLException {
        Statement s = c.createStatement();
        s.closeOnCompletion();
        return s.executeQuery(sql);
    }
}
