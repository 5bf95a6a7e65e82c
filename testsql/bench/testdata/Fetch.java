import java.sql.*;

/** Reads every column of the table cpu through a portal, and prints the number of rows and the sum of usage_user. */
public class Fetch {
    public static void main(String[] args) throws SQLException {
        try (Connection c = DriverManager.getConnection(args[0]); Statement s = c.createStatement()) {
            // The driver heeds a fetch size only in a transaction.
            c.setAutoCommit(false);
            s.setFetchSize(Integer.parseInt(args[1]));
            long count = 0, sum = 0;
            for (ResultSet rows = s.executeQuery("select * from cpu"); rows.next(); count++) {
                sum += (long) rows.getDouble("usage_user");
            }
            System.out.println(count + " " + sum);
        }
    }
}
