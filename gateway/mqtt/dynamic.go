package mqtt

import (
	"context"
	"slices"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/ingest/infer"
	"tributary/gateway/ingest/leaves"
	"tributary/gateway/ingest/mapping"
)

func (c Config) openBook(d definition) (*leaves.Book, error) {
	return leaves.Open(leaves.Config{File: c.claimsOf(d), View: c.View, Publish: c.Publish, Spooling: c.Spooling, Log: c.Log.With("msg_client", d.Number)})
}

func leafOf(t *mapping.Table) leaves.Leaf { return leaves.Leaf{Database: t.Database, Path: t.Path} }

// claim makes room for the batch's dynamic tables until release, and refuses the records of those that find none.
func (c *client) claim(user access.User, batch *mapping.Batch) (release func(), err error) {
	var wanted []leaves.Want
	for _, t := range batch.Tables {
		if t.Path == "" {
			continue
		}
		// A table counts against the first of the topics that lead to it.
		at := slices.IndexFunc(c.Topics, func(s topic) bool {
			return s.Dynamic && overlap(s.Filter, t.Topic) && (s.Database == t.Database || infer.Name(s.Database) == t.Database)
		})
		wanted = append(wanted, leaves.Want{Leaf: leafOf(t), Subscription: c.Topics[at].Filter, Most: c.Topics[at].MaxTables})
	}
	if wanted == nil {
		return func() {}, nil
	}
	refused, release, err := c.book.Claim(user, wanted)
	if err != nil {
		return nil, err
	}
	batch.Refuse(func(t *mapping.Table) *pgerr.Error {
		w, ok := refused[leafOf(t)]
		if !ok {
			return nil
		}
		return pgerr.New(pgerr.ProgramLimitExceeded, "it needs a new table, and the subscription to %q has reached max_tables = %d", w.Subscription, w.Most).
			WithHint("Give run msg client again with a higher max_tables, or drop tables that it has made.")
	})
	return release, nil
}

// tie puts the dynamic tables of a batch that has been stored in the namespace.
func (c *client) tie(ctx context.Context, user access.User, batch *mapping.Batch) error {
	var list []leaves.Leaf
	for _, t := range batch.Tables {
		if t.Path != "" {
			list = append(list, leafOf(t))
		}
	}
	if list == nil {
		return nil
	}
	return c.book.Tie(ctx, user, list)
}
