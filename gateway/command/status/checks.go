package status

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
	"tributary/internal/peer"
)

// patience is how long anything that is tested has to answer.
const patience = 5 * time.Second

// Check is one thing that is tested.
type Check struct {
	Name string
	// Run says what it found.
	Run func(context.Context) (detail string, err error)
}

type verdict struct {
	passed bool
	detail string
}

// runChecks runs them all at once. It fails only if ctx ends.
func runChecks(ctx context.Context, checks []Check) ([]verdict, error) {
	bounded, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	verdicts := make([]verdict, len(checks))
	var running sync.WaitGroup
	for i, c := range checks {
		running.Go(func() {
			switch detail, err := guarded(bounded, c); {
			case err == nil:
				verdicts[i] = verdict{true, detail}
			case bounded.Err() != nil && (errors.Is(err, bounded.Err()) || pgerr.Is(err, pgerr.QueryCanceled)):
				verdicts[i].detail = fmt.Sprintf("no answer within %v", patience)
			default:
				verdicts[i].detail = pgerr.From(err).Message
			}
		})
	}
	running.Wait()
	return verdicts, ctx.Err()
}

func guarded(ctx context.Context, c Check) (_ string, err error) {
	defer pgerr.Recover(&err)
	return c.Run(ctx)
}

// ProbePG checks that a PostgreSQL server answers at an address. It asks about encryption, which needs no password.
func ProbePG(ctx context.Context, address string) error {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request, _ := new(pgproto3.SSLRequest).Encode(nil)
	var answer [1]byte
	if _, err = conn.Write(request); err == nil {
		_, err = io.ReadFull(conn, answer[:])
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case err == nil && answer[0] != 'N' && answer[0] != 'S':
		return fmt.Errorf("what answers at %s is no PostgreSQL server", address)
	}
	return err
}

// ProbeHTTP checks that the node at an address says that it is healthy.
func ProbeHTTP(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+address+"/healthz", nil)
	if err != nil {
		return err
	}
	// A transport of its own uses no proxy, and leaves no connection open.
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return err
	}
	if reply.StatusCode != http.StatusOK {
		err = fmt.Errorf("/healthz answers %s", reply.Status)
	}
	return errors.Join(err, reply.Body.Close())
}

// ProbeFolder checks that a file can be made in a folder, and written to its disk.
func ProbeFolder(dir string) error {
	file, err := os.CreateTemp(dir, "probe")
	if err != nil {
		return err
	}
	_, err = file.WriteString("probe")
	return errors.Join(err, file.Sync(), file.Close(), os.Remove(file.Name()))
}

// ping gives the name of the node that answers.
const ping peer.Unary[struct{}, string] = "Node/Ping"

// Serve answers ProbePeer on a node's peer port.
func Serve(server *peer.Server, name string) {
	ping.Handle(server, func(context.Context, *struct{}) (*string, error) { return &name, nil })
}

// ProbePeer checks that the node of that name answers at a peer address.
func ProbePeer(ctx context.Context, pool *peer.Pool, address, name string) error {
	found, err := ping.Call(ctx, pool, address, &struct{}{})
	if err == nil && *found != name {
		return fmt.Errorf("the node at %s is %q", address, *found)
	}
	return err
}
