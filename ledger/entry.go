package ledger

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"slices"
)

// Chain names a hash chain by its ed25519 public key, in hex.
type Chain string

// Hash is an entry's SHA-256, in hex.
type Hash string

// Op says what an entry does to its policy.
type Op string

// The operations of an entry.
const (
	Put  Op = "put"
	Drop Op = "drop"
	// Seal is a master's entry. It has no policy of its own.
	Seal Op = "seal"
)

// entryVersion is the newest form of an entry, and of the policies within entries, that this release understands.
const entryVersion = 1

// Entry is one link of a chain. Its JSON form is stored and sent between nodes.
type Entry struct {
	// Format is the first version that can understand the entry.
	Format int   `json:"format"`
	Chain  Chain `json:"chain"`
	// Sequence counts from 1 in each chain.
	Sequence int64 `json:"sequence"`
	Previous Hash  `json:"previous,omitempty"`
	// Clock is hybrid: the time, or later than every entry that the author held. It orders rivals.
	Clock int64 `json:"clock"`
	// Time is the author's wall clock, in microseconds since 1970.
	Time   int64  `json:"time"`
	Author string `json:"author"`
	Op     Op     `json:"op"`
	Type   string `json:"type"`
	ID     string `json:"id"`
	// Body is a JSON object, held as text so that no encoder respells what was signed.
	Body       string `json:"body,omitempty"`
	Supersedes []Hash `json:"supersedes,omitempty"`
	// Seals names the revisions that a Seal entry seals.
	Seals []Hash `json:"seals,omitempty"`
	// More says that the chain's next entry was published with this one: a ledger takes both or neither.
	More      bool   `json:"more,omitempty"`
	Signature []byte `json:"signature"`
}

// Hash covers all of e but its signature.
func (e *Entry) Hash() Hash {
	b := fmt.Appendf(nil, "tributary ledger entry %d", e.Format)
	for _, n := range []int64{e.Sequence, e.Clock, e.Time, int64(len(e.Supersedes))} {
		b = binary.BigEndian.AppendUint64(b, uint64(n))
	}
	texts := []string{string(e.Chain), string(e.Previous), e.Author, string(e.Op), e.Type, e.ID, e.Body, fmt.Sprint(e.More)}
	for _, h := range slices.Concat(e.Supersedes, e.Seals) {
		texts = append(texts, string(h))
	}
	sum := sha256.Sum256(appendTexts(b, texts...))
	return Hash(hex.EncodeToString(sum[:]))
}

// appendTexts gives each text its length, so that different lists never give the same bytes.
func appendTexts(dst []byte, texts ...string) []byte {
	for _, text := range texts {
		dst = append(binary.AppendUvarint(dst, uint64(len(text))), text...)
	}
	return dst
}

func (e *Entry) signed(hash Hash) bool {
	key, err := hex.DecodeString(string(e.Chain))
	return err == nil && len(key) == ed25519.PublicKeySize && ed25519.Verify(key, []byte(hash), e.Signature)
}

// size is about how many bytes e takes.
func (e *Entry) size() int {
	return 400 + len(e.Author) + len(e.Type) + len(e.ID) + len(e.Body) + 70*(len(e.Supersedes)+len(e.Seals))
}

func (e *Entry) String() string {
	return fmt.Sprintf("entry %d of chain %.12s (by node %q)", e.Sequence, e.Chain, e.Author)
}

// Head is the last entry that a ledger holds of a chain.
type Head struct {
	Sequence int64 `json:"sequence"`
	Hash     Hash  `json:"hash"`
}

// Heads says exactly which entries a ledger holds.
type Heads map[Chain]Head

// Digest is short, and equal for two ledgers just when they hold the same entries.
type Digest string
