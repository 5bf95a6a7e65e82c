package database

import (
	"context"
	"slices"
	"strings"

	"tributary/dialect/schema"
	"tributary/operator/batch"
	"tributary/operator/store"
)

// Contents is what a store holds.
type Contents struct {
	Tables []*schema.Table
	Vector batch.Vector
	// Own names the physical tables that we made, the books among them. Foreign names all others, registered or not.
	Own, Foreign []string
}

// Survey looks into a store without writing to it. Like Open, it refuses another node's database.
func Survey(ctx context.Context, s store.Store, owner string) (c Contents, err error) {
	reader, err := s.Snapshot(ctx)
	if err != nil {
		return c, err
	}
	defer reader.Close()
	names, err := reader.Relations()
	if err != nil {
		return c, err
	}
	stored := &catalog{}
	if slices.Contains(names, databaseBook.Name) {
		if err := checkHead(reader, owner); err != nil {
			return c, err
		}
		if stored, err = readCatalog(reader, nil); err != nil {
			return c, err
		}
		if c.Vector, err = (&Snapshot{reader: reader}).Vector(); err != nil {
			return c, err
		}
	}
	c.Tables = stored.definitions()
	made := stored.made()
	for _, name := range names {
		if made[name] || strings.HasPrefix(name, store.OwnPrefix) {
			c.Own = append(c.Own, name)
		} else {
			c.Foreign = append(c.Foreign, name)
		}
	}
	return c, nil
}

// made holds the physical names of the segments that we created.
func (c *catalog) made() map[string]bool {
	names := map[string]bool{}
	for _, t := range c.tables {
		for _, s := range t.segments {
			if !t.Definition.Registered {
				names[s.Name] = true
			}
		}
	}
	return names
}
