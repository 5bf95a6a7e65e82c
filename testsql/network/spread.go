package network

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"tributary/testsql/client"
)

// turns says which cluster takes each run of rows: six in ten go to the first, three to the second and one to the third.
var turns = []int{0, 1, 2, 0, 0, 1, 0, 0, 1, 0}

// Spread stores rows, given as COPY text, in a table. They are dealt in runs of uneven length, always the same, so
// that groups span clusters and a cluster lacks some partitions. It answers as one COPY of them all would.
func (n *Network) Spread(t testing.TB, database, table, data string) client.Answer {
	t.Helper()
	lines := slices.Collect(strings.Lines(data))
	shares := make([]strings.Builder, max(1, len(n.Clusters)))
	random, longest := rand.New(rand.NewPCG(1, 2)), max(1, len(lines)/25)
	for turn := 0; len(lines) > 0; turn++ {
		length := min(len(lines), 1+random.IntN(longest))
		shares[turns[turn%len(turns)]%len(shares)].WriteString(strings.Join(lines[:length], ""))
		lines = lines[length:]
	}
	conn := n.Connect(t, database)
	var stored int64
	for i := range shares {
		if len(n.Clusters) > 0 {
			conn.Must("set tributary.cluster = " + n.Clusters[i])
		}
		a := conn.CopyIn("copy "+table+" from stdin", shares[i].String())
		if a.Err != nil {
			return a
		}
		stored += a.Tag.RowsAffected()
	}
	return client.Answer{Tag: pgconn.NewCommandTag(fmt.Sprint("COPY ", stored))}
}
