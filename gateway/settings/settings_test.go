package settings

import (
	"os"
	"testing"

	"tributary/dialect/identifier"
	"tributary/dialect/pgerr"
	"tributary/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func fresh(t *testing.T) *Settings {
	t.Helper()
	s, err := New("admin", nil, func(name string) bool { return name == "a" })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestValuesAreReadAsPostgreSQLReadsThem(t *testing.T) {
	postgres := pgtest.Connect(t, pgtest.NewDatabase(t))
	for name, values := range map[string][]string{
		"statement_timeout":             {"0", "60000", "90s", "1.5min", " 2 h", "1d", "86400001", "-1", "1y", "soon", "", "3000000000"},
		"default_transaction_read_only": {"on", "OFF", "t", "Yes", "n", "0", "o", "2", ""},
		"client_encoding":               {"utf8", "'utf-8'", "UNICODE", "SQL_ASCII"},
		"DateStyle":                     {"ISO", "iso, us", "MDY,ISO", "sideways"},
		"extra_float_digits":            {"1", "3", "4", "x"},
		"client_min_messages":           {"WARNING", "loud"},
		"search_path":                   {"public", `"$user", public, other`},
		"TimeZone":                      {"europe/berlin", "GMT-05:30", "Mars/Olympus"},
		"server_version":                {"16"},
		"role":                          {"none"},
		"no_such_setting":               {"1"},
		"app.tenant":                    {"seven"},
	} {
		for _, value := range values {
			results, err := postgres.Exec(t.Context(), "select set_config("+identifier.QuoteLiteral(name)+", "+identifier.QuoteLiteral(value)+", true)").ReadAll()
			var want, got string
			if failure, ok := err.(interface{ SQLState() string }); ok {
				want = failure.SQLState()
			} else {
				want = string(results[0].Rows[0][0])
			}
			s := fresh(t)
			if err := s.Set(name, value, true); err != nil {
				got = string(pgerr.From(err).Code)
			} else {
				got, _ = s.Current().Get(name)
			}
			if got != want {
				t.Errorf("%s = %q gives %q, and in PostgreSQL %q", name, value, got, want)
			}
		}
	}
}

func TestWhatCannotBeHonouredIsRefused(t *testing.T) {
	for _, c := range []struct {
		name, value string
		code        pgerr.Code
	}{
		{"DateStyle", "German", pgerr.FeatureNotSupported},
		{"DateStyle", "ISO, DMY", pgerr.FeatureNotSupported},
		{"IntervalStyle", "iso_8601", pgerr.FeatureNotSupported},
		{"client_encoding", "LATIN1", pgerr.FeatureNotSupported},
		{"extra_float_digits", "0", pgerr.FeatureNotSupported},
		{"bytea_output", "escape", pgerr.FeatureNotSupported},
		{"standard_conforming_strings", "off", pgerr.FeatureNotSupported},
		{"search_path", "other", pgerr.FeatureNotSupported},
		{"idle_in_transaction_session_timeout", "1s", pgerr.FeatureNotSupported},
		{"session_authorization", "other", pgerr.FeatureNotSupported},
		{"role", "other", pgerr.FeatureNotSupported},
		{Isolation, "serializable", pgerr.FeatureNotSupported},
		{DefaultIsolation, "repeatable read", pgerr.FeatureNotSupported},
		{Cluster, "b", pgerr.InvalidParameterValue},
		{"tributary.pushdwon", "off", pgerr.UndefinedObject},
	} {
		s := fresh(t)
		before := s.Current()
		if err := s.Set(c.name, c.value, false); !pgerr.Is(err, c.code) || s.Current() != before {
			t.Errorf("%s = %q gives %v, want %s and no change", c.name, c.value, err, c.code)
		}
	}
}
