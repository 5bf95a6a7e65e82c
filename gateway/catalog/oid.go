package catalog

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"math"
	"slices"
	"strings"
)

// The OIDs that are the same in every PostgreSQL 15.
const (
	ownerOID         oid = 10
	heapOID          oid = 2
	btreeOID         oid = 403
	defaultCollation oid = 100
	cCollation       oid = 950
	internalLanguage oid = 12
	defaultSpace     oid = 1663
	pgClassOID       oid = 1259
	utf8Encoding         = 6
)

// oidRange is where one sort of object has its OIDs. They stay below 2³¹, as many clients read them as integers.
type oidRange struct{ first, end oid }

var (
	functionOIDs = oidRange{1 << 14, 1 << 20}
	objectOIDs   = oidRange{1 << 20, math.MaxInt32}
)

// claims gathers the objects that need an OID.
type claims []claim

type claim struct {
	key  string
	into *oid
}

func (c *claims) add(into *oid, key ...string) {
	*c = append(*c, claim{strings.Join(key, "\x00"), into})
}

// settle gives each object the hash of its key. Where two hash alike, the
// one with the greater key takes the next OID that is no other's own.
func (c claims) settle(within oidRange) {
	slices.SortStableFunc(c, func(a, b claim) int { return cmp.Compare(a.key, b.key) })
	size, taken := within.end-within.first, make(map[oid]bool, len(c))
	var displaced []*oid
	for _, claim := range c {
		sum := sha256.Sum256([]byte(claim.key))
		*claim.into = within.first + oid(binary.BigEndian.Uint32(sum[:]))%size
		if taken[*claim.into] {
			displaced = append(displaced, claim.into)
		}
		taken[*claim.into] = true
	}
	for _, id := range displaced {
		for taken[*id] {
			*id = within.first + (*id-within.first+1)%size
		}
		taken[*id] = true
	}
}
