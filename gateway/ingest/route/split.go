package route

import (
	"context"
	"strings"

	"tributary/dialect/schema"
	"tributary/gateway/distribution"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/infer"
	"tributary/gateway/ingest/record"
)

// broken is the place of a record that is no usable object, and so goes to no cluster.
const broken = -1

// dealer gives each record of a request its place in a layout.
type dealer struct {
	request ingest.Request
	layout  distribution.Layout
	// spelling is the JSON key that is known to feed the layout's column.
	spelling string
	// named remembers, for some of the other keys, whether they stand for that column.
	named map[string]bool
}

const mostNamed = 1024

// split reads the whole body before it sends anything, so that a body which breaks stores nothing.
func (rt *Router) split(ctx context.Context, r ingest.Request, t *schema.Table, layout distribution.Layout) (ingest.Result, error) {
	d := &dealer{request: r, layout: layout, spelling: layout.Key, named: map[string]bool{}}
	if t != nil && t.Named(layout.Key) >= 0 && t.Columns[t.Named(layout.Key)].Key != nil {
		d.spelling = *t.Columns[t.Named(layout.Key)].Key
	}
	hands := make([]hand, len(layout.Clusters))
	for i := range hands {
		hands[i].dir = rt.TempDir
		defer hands[i].close()
	}
	var records, dealt int64
	err := d.each(func(rec *record.Record, place int) error {
		if records++; place == broken {
			return nil
		}
		dealt++
		return hands[place].add(rec.Text)
	})
	if err != nil {
		return ingest.Result{}, err
	}
	var parts []ingest.Request
	var places []int
	for i := range hands {
		// Some cluster must take the receipt, even of a request with no rows.
		if hands[i].records > 0 || dealt == 0 && i == 0 {
			part := r
			part.Cluster, part.Body = layout.Clusters[i], hands[i].open
			parts, places = append(parts, part), append(places, i)
		}
	}
	outcomes := rt.Carrier.Carry(ctx, parts)
	result, err := merge(parts, outcomes)
	if err != nil || result.Rejected == 0 && dealt == records {
		return result, err
	}
	refusals := make([][]ingest.Refusal, len(hands))
	for i, place := range places {
		refusals[place] = outcomes[i].Refusals
	}
	result.Rejected += records - dealt
	result.Refusals, err = rt.refuse(ctx, d, refusals)
	return result, err
}

func (d *dealer) each(visit func(rec *record.Record, place int) error) error {
	body, err := d.request.Body()
	if err != nil {
		return err
	}
	defer body.Close()
	return record.Each(body, func(rec *record.Record) error {
		if rec.Err != nil {
			return visit(rec, broken)
		}
		return visit(rec, d.layout.Place(d.key(rec.Members)))
	})
}

// key takes the last member with the known spelling, or else the first whose name is the column's.
func (d *dealer) key(members []record.Member) distribution.Key {
	var found *record.Member
	for i, m := range members {
		if m.Key == d.spelling || found == nil && d.names(m.Key) {
			found = &members[i]
		}
	}
	switch {
	case found == nil:
		return ""
	case found.Kind == record.String:
		return distribution.OfText(found.Text)
	}
	return distribution.OfJSON(found.Text)
}

func (d *dealer) names(key string) bool {
	names, known := d.named[key]
	if !known {
		if names = infer.Name(key) == d.layout.Key; len(d.named) < mostNamed {
			d.named[strings.Clone(key)] = names
		}
	}
	return names
}
