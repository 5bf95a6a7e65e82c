package faults_test

import (
	"testing"

	"tributary/testsql/process"
)

func TestAnUnreachableClusterIsNamed(t *testing.T) {
	for name, fault := range map[string]struct{ begin, end func(*process.Node) }{
		"killed":  {(*process.Node).Kill, (*process.Node).Start},
		"stopped": {(*process.Node).Stop, (*process.Node).Start},
		"frozen":  {(*process.Node).Freeze, (*process.Node).Thaw},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := newSites(t)
			start(s.query, s.north, s.south)
			c := s.fill(t)
			// An answer that came too late would be 57014.
			c.Must("set statement_timeout = '5s'")
			fault.begin(s.south)
			for _, sql := range []string{perCluster, "select * from t limit 1"} {
				if a := c.Simple(sql); !unreachable(a, "south") {
					t.Errorf("%s gives %q and %v", sql, text(a), a.Err)
				}
			}
			expect(t, c, "select n from t where _cluster = 'north'", "1")
			fault.end(s.south)
			expectOnceBack(t, c, perCluster, "north | 1, south | 2")
		})
	}
}
