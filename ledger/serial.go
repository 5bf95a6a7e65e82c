package ledger

import (
	"math"
	"slices"
	"strconv"

	"tributary/dialect/pgerr"
	"tributary/dialect/schema"
	"tributary/dialect/tree"
	"tributary/dialect/types"
)

const typeSerial = "serial"

// Block is a range of a serial column's values, both ends included.
type Block struct {
	First int64 `json:"first"`
	Last  int64 `json:"last"`
}

type serial struct {
	Generation tree.Generation `json:"generation"`
	Column     tree.AttrID     `json:"column"`
}

// blockBody is a node's claim to a block. No claim is ever withdrawn, as its values may be in rows.
type blockBody struct {
	serial
	Block
	// Holder is a node, and the set of counters with which it goes through the block.
	Holder string `json:"holder"`
}

func (b *blockBody) id() string {
	return uniqueID(typeSerial, string(b.Generation), string(b.Column), b.Holder, strconv.FormatInt(b.First, 10))
}

func (b *blockBody) stands(v *View) bool { return !v.Dropped(b.Generation) }

func (b *blockBody) fold(v *View, r *record) {
	if r.Op == Put {
		v.claims[b.serial] = inserted(v.claims[b.serial], r, byClock)
	}
}

// Blocks lists, ascending, the blocks of a serial column that a holder has won.
// A claim loses to any earlier one that it overlaps, and never wins again: seals have no say.
func (v *View) Blocks(g tree.Generation, column tree.AttrID, holder string) []Block {
	var won []Block
	claims := v.claims[serial{g, column}]
	for i, r := range claims {
		claim := r.body.(*blockBody)
		if claim.Holder == holder && !slices.ContainsFunc(claims[:i], func(earlier *record) bool {
			o := earlier.body.(*blockBody)
			return o.First <= claim.Last && claim.First <= o.Last
		}) {
			won = append(won, claim.Block)
		}
	}
	return won
}

// ClaimBlock claims for a holder the block after all that are known: 1,000 values of a smallint,
// a million of an integer, a billion of a bigint. It fails with 2200H when none is left.
//
// A node publishes its claim, announces it, and draws from the block only if Blocks then
// lists it; otherwise it claims again. So nodes that reach each other never share a value.
// Nodes that are cut off from each other may both draw from one block until they meet,
// when the later claim loses. The values that it had given out by then stay in their rows.
func ClaimBlock(t *schema.Table, column tree.AttrID, holder string) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		at := t.Position(column)
		if at < 0 {
			return nil, pgerr.New(pgerr.UndefinedColumn, "table %q has no column %q", t.Name, column)
		}
		var size, limit, used int64
		switch t.Columns[at].Type.Kind {
		case types.KindInt2:
			size, limit = 1e3, math.MaxInt16
		case types.KindInt4:
			size, limit = 1e6, math.MaxInt32
		default:
			size, limit = 1e9, math.MaxInt64
		}
		of := serial{t.Generation, column}
		for _, r := range v.claims[of] {
			used = max(used, r.body.(*blockBody).Last)
		}
		if used >= limit {
			return nil, pgerr.New(pgerr.SequenceGeneratorLimitExceeded,
				`nextval: reached maximum value of sequence "%s_%s_seq" (%d)`, t.Name, t.Columns[at].Name, limit)
		}
		return []edit{put(typeSerial, &blockBody{of, Block{used + 1, used + min(size, limit-used)}, holder})}, nil
	}}
}
