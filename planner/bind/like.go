package bind

import (
	"slices"

	pg "github.com/pganalyze/pg_query_go/v5"

	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

// The parser's bits for those options of CREATE TABLE's LIKE that a table can have something for.
const (
	includingConstraints = 1 << 2
	includingDefaults    = 1 << 3
	includingIdentity    = 1 << 5
	includingIndexes     = 1 << 6
)

func (d *draft) likeColumns(n *pg.TableLikeClause) {
	for _, c := range d.ownTable(n.Relation).Columns {
		column := schema.Column{Name: c.Name, Type: c.Type, NotNull: c.NotNull}
		if n.Options&includingDefaults != 0 {
			if c.Serial == schema.SerialType {
				unsupported(n.Relation.Location, "sharing the counter of the serial column %q through LIKE", c.Name)
			}
			column.Default = c.Default
		}
		if n.Options&includingIdentity != 0 && c.Serial != schema.SerialType {
			column.Serial = c.Serial
		}
		d.append(column, nowhere)
	}
}

func (d *draft) likeConstraints(n *pg.TableLikeClause) {
	model := d.ownTable(n.Relation)
	own := func(id tree.AttrID) schema.Column { return d.Columns[d.Named(model.Columns[model.Position(id)].Name)] }
	if n.Options&includingConstraints != 0 {
		for _, check := range model.Checks {
			d.checkConstraintName(check.Name)
			check.Reads = slices.Clone(check.Reads)
			for i, id := range check.Reads {
				check.Reads[i] = own(id).ID
			}
			d.Checks = append(d.Checks, check)
		}
	}
	if n.Options&includingIndexes == 0 {
		return
	}
	for _, index := range model.Indexes {
		index.Name, index.Columns = "", slices.Clone(index.Columns)
		var columns []string
		for i, c := range index.Columns {
			index.Columns[i].ID, columns = own(c.ID).ID, append(columns, own(c.ID).Name)
		}
		d.addIndex(index, columns)
	}
}
