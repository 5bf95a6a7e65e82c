package security

import "testing"

// tryNamespace gives the writer CREATE on the database.
func (p *plant) tryNamespace(t *testing.T) {
	p.admin.Must("create table gauge (timestamp timestamp, value float8); create table hidden (timestamp timestamp, value float8); grant select on gauge to reader, writer")
	p.admin.Must("grant create on database plant to writer")
	const tie = " where dbms = plant and table = gauge"
	for _, c := range []struct {
		text    string
		allowed []user
	}{
		{"create uns site/line/gauge" + tie, writers},
		{"create uns site/line" + tie, writers},
		{"create uns site/line/hidden where dbms = plant and table = hidden", admins},
		{"create uns site/line" + tie + ` and filter = "value > 0"`, admins},
		{"create uns site/empty", admins},
		{"get uns site", readers},
		{"select * from tributary.uns", readers},
		{"move uns site/line to site/other", admins},
		{"drop uns site", admins},
	} {
		for _, u := range everyone {
			try(t, c.text, u, c.allowed, simple.send(p, u, c.text))
		}
	}
	if got := simple.send(p, writer, "create uns site/typo where dbms = plant and table = gage"); got.code != "42P01" {
		t.Errorf("a tie to no table gives %v", got)
	}
}
