import java.sql.*;

/** Runs commands through pgJDBC, and fails at the first wrong reply. The argument is a JDBC URL. */
public class Commands {
    /** The driver prepares a statement by name on its fifth run, and asks for binary results from the sixth. */
    static final int RUNS = 7;

    public static void main(String[] args) throws Exception {
        try (Connection c = DriverManager.getConnection(args[0]); Statement s = c.createStatement()) {
            // The driver looks for its own escapes in braces, and splits at semicolons outside quotes.
            String policy = "{\"site\": {\"id\": \"north\", \"note\": \"a; {fn b} it's?\", \"d\": [{\"t\": 1}]}}";
            expect(true, s.execute("blockchain insert where policy = " + policy + ";"));
            expect("north", cell(s.getResultSet(), "id"));
            expect("a; {fn b} it's?", cell(s.executeQuery("blockchain get site bring [note]"), null));
            expect("help", cell(s.executeQuery("help"), "command"));

            PreparedStatement insert = c.prepareStatement("blockchain insert where policy = {\"line\": {\"id\": !line, \"note\": \"x; {y}\"}}");
            PreparedStatement count = c.prepareStatement("blockchain get line where note = \"x; {y}\" bring.count");
            s.execute("set line = none");
            expect(4, insert.getMetaData().getColumnCount());
            for (int run = 1; run <= RUNS; run++) {
                s.execute("set line = l" + run);
                expect(true, s.getWarnings().getMessage().contains("line"));
                expect("l" + run, cell(insert.executeQuery(), "id"));
                expect(true, count.execute());
                expect("" + run, cell(count.getResultSet(), null));
            }

            refused(s, "blockchain insert where polcy = {}", "42601");
            c.setAutoCommit(false);
            expect("" + RUNS, cell(count.executeQuery(), null));
            refused(s, "blockchain drop policy where id = north", "25001");
        }
        System.out.println("done");
    }

    static String cell(ResultSet rows, String column) throws SQLException {
        expect(true, rows.next());
        return column == null ? rows.getString(1) : rows.getString(column);
    }

    static void refused(Statement s, String command, String state) {
        try {
            s.execute(command);
        } catch (SQLException e) {
            expect(state, e.getSQLState());
            return;
        }
        throw new AssertionError(command + " did not fail");
    }

    static void expect(Object want, Object got) {
        if (!want.equals(got)) {
            throw new AssertionError("got " + got + ", want " + want);
        }
    }
}
