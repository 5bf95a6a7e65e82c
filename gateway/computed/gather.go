package computed

import (
	"context"
	"errors"
	"io"
	"slices"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/internal/peer"
	"tributary/internal/spool"
	"tributary/ledger"
)

// Gathered is a view of schema tributary to which every node gives its own rows.
type Gathered struct {
	Name string
	// Columns follow the view's first, which is node.
	Columns []types.Field
	// Role, if it is set, is the one that a node needs to have any rows.
	Role ledger.Role
	// Public is as in a Table.
	Public bool
	// Own gives this node's rows. The asker's View is this node's.
	Own func(context.Context, Asker) (rows.Reader, error)
}

// Gatherer asks the other nodes for their rows, and answers them.
type Gatherer struct {
	// Node is this one's name.
	Node    string
	Ledger  *ledger.Ledger
	Pool    *peer.Pool
	TempDir string

	own Registry
}

type ownRequest struct {
	// Node is who is meant, as another may have taken its address.
	Node     string        `json:"node"`
	View     string        `json:"view"`
	Columns  []types.Field `json:"columns"`
	User     access.User   `json:"user"`
	Database string        `json:"database"`
}

type packedChunk struct{ rows []rows.Row }

func (c *packedChunk) MarshalBinary() ([]byte, error) { return rows.AppendPacked(nil, c.rows), nil }

func (c *packedChunk) UnmarshalBinary(data []byte) (err error) {
	c.rows, err = rows.Unpack(data)
	return err
}

const ownRows peer.Stream[ownRequest, packedChunk] = "Views/OwnRows"

// Table makes the view, and has this node answer for its part. A node that fails to give its rows is named in a warning.
func (g *Gatherer) Table(v Gathered) *Table {
	g.own.Add(&Table{Name: v.Name, Columns: v.Columns, Public: v.Public, Rows: func(ctx context.Context, r Request) (rows.Reader, error) { return v.Own(ctx, r.Asker) }})
	return &Table{
		Name: v.Name, Public: v.Public, Columns: slices.Concat([]types.Field{{Name: "node", Type: types.Text}}, v.Columns),
		Rows: func(ctx context.Context, r Request) (rows.Reader, error) { return g.gather(ctx, v, r) },
	}
}

func (g *Gatherer) gather(ctx context.Context, v Gathered, r Request) (rows.Reader, error) {
	nodes := slices.DeleteFunc(r.View.Nodes(), func(n ledger.Node) bool { return v.Role != "" && !n.Is(v.Role) })
	parts, failures := make([]*spool.Spool, len(nodes)), make([]error, len(nodes))
	var asking sync.WaitGroup
	for i, node := range nodes {
		parts[i] = spool.New(g.TempDir)
		asking.Go(func() {
			defer pgerr.Recover(&failures[i])
			failures[i] = g.collect(ctx, node, &ownRequest{node.Name, v.Name, v.Columns, r.User, r.Database}, parts[i])
		})
	}
	asking.Wait()
	release := func() {
		for _, part := range parts {
			part.Close()
		}
	}
	if err := ctx.Err(); err != nil {
		release()
		return nil, err
	}
	var sources []rows.Source
	for i, node := range nodes {
		if failures[i] != nil {
			r.Warn(pgerr.New(pgerr.Warning, "%s.%s lacks the rows of node %q: %s", ViewSchema, v.Name, node.Name, pgerr.From(failures[i]).Message))
		} else {
			sources = append(sources, parts[i].Open)
		}
	}
	return rows.Func(rows.Concat(sources...).Next, release), nil
}

// collect spools a node's rows, each after the node's name.
func (g *Gatherer) collect(ctx context.Context, node ledger.Node, request *ownRequest, into *spool.Spool) error {
	reader, err := g.ask(ctx, node, request)
	if err != nil {
		return err
	}
	return rows.Each(reader, func(chunk []rows.Row) error {
		named := make([]rows.Row, len(chunk))
		for i, row := range chunk {
			named[i] = slices.Concat(rows.Row{types.NewStr(node.Name)}, row)
		}
		return into.Append(named)
	})
}

func (g *Gatherer) ask(ctx context.Context, node ledger.Node, request *ownRequest) (rows.Reader, error) {
	if node.Name == g.Node {
		return g.answer(ctx, request)
	}
	stream, err := ownRows.Open(peer.To(ctx, node.Name), g.Pool, node.Address())
	if err != nil {
		return nil, err
	}
	if err := stream.Send(request); err != nil && !errors.Is(err, io.EOF) {
		stream.Close()
		return nil, err
	}
	return rows.Func(func() ([]rows.Row, error) {
		chunk, err := stream.Recv()
		if err != nil {
			return nil, err
		}
		return chunk.rows, nil
	}, stream.Close), nil
}

func (g *Gatherer) answer(ctx context.Context, r *ownRequest) (rows.Reader, error) {
	t := g.own.In("").Find(ViewSchema, r.View)
	switch {
	case r.Node != g.Node:
		return nil, pgerr.New(pgerr.CannotConnectNow, "node %q answers at its address", g.Node)
	case t == nil:
		return nil, pgerr.New(pgerr.UndefinedTable, "it has no such view")
	}
	return t.Read(ctx, Request{Asker: Asker{r.User, r.Database, g.Ledger.View()}}, r.Columns)
}

// Serve answers other nodes on a peer port.
func (g *Gatherer) Serve(server *peer.Server) {
	ownRows.Handle(server, func(ctx context.Context, stream *peer.ServerStream[ownRequest, packedChunk]) error {
		request, err := stream.Recv()
		if err != nil {
			return err
		}
		reader, err := g.answer(ctx, request)
		if err != nil {
			return err
		}
		return rows.Each(reader, func(chunk []rows.Row) error { return stream.Send(&packedChunk{chunk}) })
	})
}
