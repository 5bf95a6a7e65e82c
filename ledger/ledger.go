package ledger

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"tributary/dialect/pgerr"
)

// Config says where a ledger lies and whose it is.
type Config struct {
	// Path is the ledger's file, which is created if it is missing.
	Path string
	// Node is the name that this node's entries carry.
	Node string
	// Now and Random, the source of keys, are the system's if nil.
	Now    func() time.Time
	Random io.Reader
}

// Ledger is one node's copy. Any number of goroutines may use it.
type Ledger struct {
	config Config
	view   atomic.Pointer[View]
	// former holds the digest of every view since the ledger was opened.
	former sync.Map

	mu   sync.Mutex
	file *file
	log  log
	key  ed25519.PrivateKey // nil until something is published
	// sealedUpTo is the last view known to have no backlog.
	sealedUpTo *View
}

// Open reads a ledger's file and checks every entry in it.
func Open(config Config) (*Ledger, error) {
	if config.Now == nil {
		config.Now = time.Now
	}
	if config.Random == nil {
		config.Random = rand.Reader
	}
	config.Node = strings.ToValidUTF8(config.Node, "?")
	l := &Ledger{config: config}
	f, err := openFile(config.Path)
	if isDamage(err) {
		return nil, l.damaged(err)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the ledger %s: %w", config.Path, err)
	}
	stored, err := f.verified()
	if err != nil {
		return nil, errors.Join(l.damaged(err), f.close())
	}
	l.file = f
	l.show(Empty().extended(stored.records), stored.records)
	return l, nil
}

// Close releases the file. Views stay usable.
func (l *Ledger) Close() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.close()
}

// View is the ledger as it is now.
func (l *Ledger) View() *View { return l.view.Load() }

// Covers reports whether this ledger is known to hold all that one with that digest does.
func (l *Ledger) Covers(digest Digest) bool {
	_, ok := l.former.Load(digest)
	return ok
}

// Wait gives the first view for which ready is true.
func (l *Ledger) Wait(ctx context.Context, ready func(*View) bool) (*View, error) {
	for {
		v := l.View()
		if ready(v) {
			return v, nil
		}
		select {
		case <-v.replaced:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Publish applies the changes in order, all or none, and returns once they are on disk.
// Every other node also takes them all at once, when gossip brings them.
func (l *Ledger) Publish(changes ...Change) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	draft, now := l.View().next(), l.config.Now().UnixMicro()
	var drafted []*record
	size := 0
	for _, change := range changes {
		records, err := draft.records(change, Entry{Format: entryVersion, Clock: now, Time: now, Author: l.config.Node})
		if err != nil {
			return err
		}
		for _, r := range records {
			draft.fold(r)
			size += r.size()
		}
		drafted = append(drafted, records...)
	}
	if size > maxPublishBytes {
		return pgerr.New(pgerr.ProgramLimitExceeded, "definitions of %d bytes exceed the limit of %d that can be published at once", size, maxPublishBytes)
	}
	return l.author(drafted)
}

// author adds drafted entries to this process's chain.
func (l *Ledger) author(drafted []*record) error {
	if l.key == nil {
		seed := make([]byte, ed25519.SeedSize)
		if _, err := io.ReadFull(l.config.Random, seed); err != nil {
			return fmt.Errorf("making a key for the ledger: %w", err)
		}
		l.key = ed25519.NewKeyFromSeed(seed)
	}
	err := l.commit(sign(l.key, l.View().heads, drafted))
	if err != nil {
		// The entries may yet be on disk, so their places in the chain must not be used again.
		l.key = nil
	}
	return err
}

// sign links drafted entries to the end of key's chain.
func sign(key ed25519.PrivateKey, heads Heads, drafted []*record) []*record {
	chain := Chain(hex.EncodeToString(key.Public().(ed25519.PublicKey)))
	head := heads[chain]
	final := map[Hash]Hash{}
	for i, r := range drafted {
		for j, old := range r.Supersedes {
			if hash, ok := final[old]; ok {
				r.Supersedes[j] = hash
			}
		}
		r.Chain, r.Sequence, r.Previous, r.More = chain, head.Sequence+1, head.Hash, i < len(drafted)-1
		head = Head{r.Sequence, r.Hash()}
		final[r.hash], r.hash = head.Hash, head.Hash
		r.Signature = ed25519.Sign(key, []byte(r.hash))
	}
	return drafted
}

// commit stores checked entries and then shows them.
func (l *Ledger) commit(records []*record) error {
	if len(records) == 0 {
		return nil
	}
	if err := l.file.append(records); err != nil {
		return pgerr.New(pgerr.IOError, "could not write the ledger %s: %v", l.config.Path, err)
	}
	l.show(l.View().extended(records), records)
	return nil
}

func (v *View) extended(records []*record) *View {
	n := v.next()
	for _, r := range records {
		n.fold(r)
		n.advance(r)
	}
	return n
}

func (l *Ledger) show(v *View, added []*record) {
	l.log.add(added)
	v.replaced = make(chan struct{})
	old := l.view.Swap(v)
	l.former.Store(v.digest, true)
	if old != nil {
		close(old.replaced)
	}
}
