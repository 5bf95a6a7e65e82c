import java.math.BigDecimal;
import java.sql.*;
import java.time.*;
import java.util.List;
import java.util.UUID;
import org.postgresql.util.PGInterval;
import org.postgresql.util.PGobject;

/** Every type as a parameter and as a result, in text and in binary. */
class Values extends Account {
    record Sample(String type, Object value) {}

    static PGobject typed(String type, String value) throws SQLException {
        PGobject object = new PGobject();
        object.setType(type);
        object.setValue(value);
        return object;
    }

    static List<Sample> samples(Connection c) throws SQLException {
        UUID id = UUID.fromString("a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11");
        Timestamp moment = Timestamp.valueOf("2024-02-29 23:59:58.123456");
        return List.of(
            new Sample("boolean", true),
            new Sample("smallint", Short.MIN_VALUE),
            new Sample("integer", Integer.MAX_VALUE),
            new Sample("bigint", Long.MIN_VALUE),
            new Sample("real", 1.1f),
            new Sample("float8", -1e-300),
            new Sample("float8", Double.NaN),
            new Sample("numeric", new BigDecimal("-12345678901234567890.000100")),
            new Sample("numeric(10,3)", new BigDecimal("1E+4")),
            new Sample("text", "it's \\ \u00e9 \ud83c\udf0a"),
            new Sample("varchar(5)", ""),
            new Sample("char(4)", "ab"),
            new Sample("bytea", new byte[] {0, -1, 92}),
            new Sample("date", Date.valueOf("1999-12-31")),
            new Sample("date", LocalDate.of(-43, 3, 15)),
            new Sample("time", Time.valueOf("01:02:03")),
            new Sample("time", LocalTime.of(23, 59, 59, 999999000)),
            new Sample("timestamp", moment),
            new Sample("timestamp", LocalDateTime.MAX),
            new Sample("timestamptz", moment),
            new Sample("timestamptz", OffsetDateTime.parse("1969-07-20T20:17:40.5-04:00")),
            new Sample("interval", new PGInterval(1, 2, -3, 4, 5, 6.5)),
            new Sample("uuid", id),
            new Sample("json", typed("json", "{\"b\": 1,  \"a\": [null]}")),
            new Sample("jsonb", typed("jsonb", "{\"b\": 1.0,  \"a\": [null]}")),
            new Sample("boolean[]", new boolean[] {true, false}),
            new Sample("smallint[]", new short[] {}),
            new Sample("integer[]", new Integer[] {1, null}),
            new Sample("bigint[]", new long[] {1, Long.MAX_VALUE}),
            new Sample("real[]", new float[] {0.5f}),
            new Sample("float8[]", new double[] {0.1, Double.NEGATIVE_INFINITY}),
            new Sample("text[]", c.createArrayOf("text", new String[] {"a,\"b", null, "NULL"})),
            new Sample("varchar[]", new String[] {"x", ""}),
            new Sample("bytea[]", new byte[][] {{1}, {}}),
            new Sample("numeric[]", c.createArrayOf("numeric", new Object[] {new BigDecimal("1.50")})),
            new Sample("uuid[]", c.createArrayOf("uuid", new Object[] {id})),
            new Sample("timestamptz[]", c.createArrayOf("timestamptz", new Object[] {moment})));
    }

    static void run(Connection c) throws Exception {
        List<Sample> samples = samples(c);
        StringBuilder columns = new StringBuilder(), filter = new StringBuilder();
        for (int i = 0; i < samples.size(); i++) {
            String type = samples.get(i).type;
            columns.append(", c" + i + " " + type);
            filter.append(type.equals("json") ? " and c" + i + "::text = ?::text" : " and c" + i + " = ?");
        }
        update(c, "create table samples (run int" + columns + ")");
        try (PreparedStatement insert = c.prepareStatement("insert into samples values (?" + ", ?".repeat(samples.size()) + ") returning *");
             PreparedStatement find = c.prepareStatement("select * from samples where run = ?" + filter);
             PreparedStatement echo = c.prepareStatement("select ?" + ", ?".repeat(samples.size()))) {
            ParameterMetaData inferred = insert.getParameterMetaData();
            for (int i = 1; i <= inferred.getParameterCount(); i++) {
                System.out.println("parameter: " + inferred.getParameterTypeName(i));
            }
            for (int run = 1; run <= RUNS; run++) {
                for (PreparedStatement s : List.of(insert, find, echo)) {
                    s.setInt(1, run);
                    for (int i = 0; i < samples.size(); i++) {
                        s.setObject(i + 2, samples.get(i).value);
                    }
                    for (String row : rows(s.executeQuery())) {
                        System.out.println(row.replaceAll(" (?=c\\d+=|\\?column)", "\n"));
                    }
                }
            }
            for (int i = 0; i < samples.size(); i++) {
                insert.setObject(i + 2, null);
            }
            show("nulls", insert::executeQuery);
            Metadata.describe(find.getMetaData());
        }
        show("sample columns", () -> c.getMetaData().getColumns(null, "public", "samples", "%"));
        show("escapes", () -> query(c, "select {fn ucase('a')}, {d '2024-01-02'}, {ts '2024-01-02 03:04:05'}, {fn dayofweek({d '2024-01-02'})},"
            + " {fn timestampadd(SQL_TSI_DAY, 1, {ts '2024-01-02 03:04:05'})}, {fn locate('b', 'abc')}"));
    }
}
