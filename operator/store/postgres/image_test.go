package postgres

import "testing"

func TestClientProgramsGetNoPasswordAmongTheirArguments(t *testing.T) {
	for connection, want := range map[string]string{
		"postgres://ann:secret@db:5433/postgres?sslmode=require&pool_max_conns=2": "postgres://ann@db:5433/it%27s%2Fmine?sslmode=require",
		"postgresql:///?host=/run/pg&password=secret&dbname=other":                "postgresql:///it%27s%2Fmine?host=%2Frun%2Fpg",
		`host=db password = 'se\' user=cret' dbname=other user='a b'`:             `dbname='it\'s/mine' host=db user='a b'`,
	} {
		if got := clientTarget(connection, "it's/mine"); got != want {
			t.Errorf("%s gives %s, want %s", connection, got, want)
		}
	}
}
