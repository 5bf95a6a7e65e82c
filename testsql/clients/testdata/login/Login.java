import java.sql.*;

/** Prints whom each URL logs in as, or why it does not. */
public class Login {
    public static void main(String[] urls) {
        for (String url : urls) {
            try (Connection c = DriverManager.getConnection(url); ResultSet r = c.createStatement().executeQuery("select current_user")) {
                r.next();
                System.out.println("in as " + r.getString(1));
            } catch (SQLException e) {
                System.out.println(e.getMessage());
            }
        }
    }
}
