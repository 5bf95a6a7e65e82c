package ledger

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
)

const typeTable = "table"

// tableBody is one revision of a table. Its entry's id is the generation, which a renaming keeps.
type tableBody struct {
	relation
	Schema *schema.Table `json:"schema"`
	Edits  editCounts    `json:"edits,omitempty"`
	// Declared is nil unless the table's policy was published as JSON.
	Declared *declaration `json:"declared,omitempty"`
}

// tableState is what the entries of one generation add up to.
type tableState struct {
	*tableBody // the rival revisions merged, or the last known if none is left
	// born is the clock of the first put, which decides between tables of one name if no seal does.
	born    int64
	dropped bool
	// clash says how the rival revisions contradict each other, if they do.
	clash string
	// declared is the one that holds among those of the rival revisions.
	declared *declaration
}

func (b *tableBody) id() string {
	if b.Schema == nil || b.Schema.Name != b.Name || b.Schema.Database != b.Database {
		return ""
	}
	return string(b.Schema.Generation)
}

func (b *tableBody) stands(v *View) bool { return v.TableOf(b.Schema.Generation) != nil }

func (b *tableBody) fold(v *View, r *record) {
	g := b.Schema.Generation
	state, known := v.tables[g]
	if known {
		setList(v.bearers, state.relation, without(v.bearers[state.relation], func(o tree.Generation) bool { return o == g }))
	} else {
		state = tableState{tableBody: b, born: r.Clock}
	}
	switch r.Op {
	case Put:
		state.born = min(state.born, r.Clock)
		v.past[b.relation] = inserted(v.past[b.relation], g, cmp.Compare)
	case Drop:
		state.dropped = true
	}
	live := v.typedRevisions(r.key())
	if len(live) > 0 {
		slices.SortFunc(live, v.winnerFirst)
		state.tableBody, state.clash = mergeRevisions(live)
		state.declared = lastDeclared(live)
	}
	v.tables[g] = state
	if len(live) > 0 && !state.dropped {
		v.bearers[state.relation] = inserted(v.bearers[state.relation], g, func(a, b tree.Generation) int {
			return cmp.Or(cmp.Compare(v.sealedNames.at(bearer{state.relation, a}), v.sealedNames.at(bearer{state.relation, b})),
				cmp.Compare(v.tables[a].born, v.tables[b].born), cmp.Compare(a, b))
		})
	}
}

// Table finds a table by its name, or gives nil.
func (v *View) Table(db, name string) *schema.Table {
	if bearers := v.bearers[v.relation(db, name)]; len(bearers) > 0 {
		return v.tables[bearers[0]].Schema
	}
	return nil
}

// Tables lists a database's tables by name.
func (v *View) Tables(db string) []*schema.Table {
	var tables []*schema.Table
	for name, bearers := range v.bearers {
		if name.Database == db && name.stands(v) {
			tables = append(tables, v.tables[bearers[0]].Schema)
		}
	}
	slices.SortFunc(tables, func(a, b *schema.Table) int { return cmp.Compare(a.Name, b.Name) })
	return tables
}

// TableOf finds a table by its generation, even one that lost its name to a rival.
// It gives nil for one that is dropped or not yet heard of.
func (v *View) TableOf(g tree.Generation) *schema.Table {
	state, known := v.tables[g]
	if !known || !state.relation.stands(v) || !slices.Contains(v.bearers[state.relation], g) {
		return nil
	}
	return state.Schema
}

// Dropped reports whether the table or its database is known to be dropped, which is for good.
func (v *View) Dropped(g tree.Generation) bool {
	state, known := v.tables[g]
	return known && (state.dropped || state.Life < v.Life(state.Database))
}

// Conflict is the error that a query on the table must give, if sites defined it in
// ways that clash and an answer by the winning definition could leave rows out.
func (v *View) Conflict(g tree.Generation) error {
	if v.TableOf(g) == nil {
		return nil
	}
	state := v.tables[g]
	conflict := func() *pgerr.Error {
		return pgerr.New(pgerr.ObjectNotInPrerequisiteState, "table %q has conflicting definitions, made at different sites at once", state.Name)
	}
	if state.clash != "" && len(v.Hosts(g)) > 0 {
		return conflict().WithDetail("They disagree on %s.", state.clash).
			WithHint("Alter the table to settle on the definition that it has now, for example by dropping that column.")
	}
	for _, rival := range v.bearers[state.relation] {
		if clusters := v.Hosts(rival); rival != g && len(clusters) > 0 {
			return conflict().WithDetail("Rows stored under another definition are kept in cluster %s.", strings.Join(clusters, ", ")).
				WithHint("Rename or drop the table, and the other definition takes its name, with those rows.")
		}
	}
	return nil
}

// NewGeneration is the generation for t, which is about to be created. It follows from
// the definition and the name's past alone, so sites that create the same table at once agree.
func (v *View) NewGeneration(t *schema.Table) tree.Generation {
	name, first := v.relation(t.Database, t.Name), *t
	first.Generation = ""
	sum := sha256.Sum256(appendTexts(nil, name.idAs(typeTable), asJSON(v.past[name]), asJSON(canonical(&first))))
	return tree.Generation(hex.EncodeToString(sum[:16]))
}

// canonical leaves out what does not bear on a definition's meaning: the order of its constraints.
func canonical(t *schema.Table) *schema.Table {
	t = t.Clone()
	slices.SortFunc(t.Indexes, func(a, b schema.Index) int { return cmp.Compare(a.Name, b.Name) })
	slices.SortFunc(t.Checks, func(a, b schema.Check) int { return cmp.Compare(a.Name, b.Name) })
	return t
}

// PutTable creates t, whose generation is from NewGeneration, or alters or renames the table that v has of
// that generation. It fails with 42P07 if the name is taken, and with 40001 if the table has changed since v.
func (v *View) PutTable(t *schema.Table) Change {
	base, name := v.TableOf(t.Generation), v.relation(t.Database, t.Name)
	return Change{func(now *View, _ int64) ([]edit, error) {
		if err := name.writable(now); err != nil {
			return nil, err
		}
		if base != nil && base.Registered {
			return nil, base.Changeable()
		}
		if base == nil || base.Name != t.Name {
			if err := name.vacant(now); err != nil {
				return nil, err
			}
		}
		if now.Dropped(t.Generation) || !sameJSON(base, now.TableOf(t.Generation)) {
			return nil, overtaken("table", t.Name)
		}
		body := &tableBody{relation: name, Schema: t, Declared: now.tables[t.Generation].declared}
		if base == nil {
			return []edit{put(typeTable, body)}, nil
		}
		body.Edits = now.tables[t.Generation].Edits.after(base, t)
		return append([]edit{put(typeTable, body)}, now.tiesAfterRenaming(base, t)...), nil
	}}
}

// DropTable drops t, which v has, and its rivals that hold no rows. It fails with 40001 if t has changed since v.
func (v *View) DropTable(t *schema.Table) Change {
	base := v.TableOf(t.Generation)
	return Change{func(now *View, _ int64) ([]edit, error) {
		if base == nil || !sameJSON(base, now.TableOf(t.Generation)) {
			return nil, overtaken("table", t.Name)
		}
		name := now.tables[t.Generation].relation
		var edits []edit
		for _, g := range now.bearers[name] {
			if g == t.Generation || now.bearers[name][0] == t.Generation && len(now.Hosts(g)) == 0 {
				stub := &schema.Table{Database: name.Database, Name: name.Name, Generation: g}
				edits = append(edits, drop(typeTable, &tableBody{relation: name, Schema: stub}))
			}
		}
		return edits, nil
	}}
}
