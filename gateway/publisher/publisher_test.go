package publisher

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
	"tributary/gateway/ingest/route"
)

var errAway = pgerr.New(pgerr.CannotConnectNow, "away")

// operators keeps receipts as operators do, and fails on demand at moments that real ones cannot be made to.
type operators struct {
	mu       sync.Mutex
	receipts map[string]int64
	stored   []string
	// faults holds the error of a cluster or a table. An 08007 comes once, after the commit.
	faults map[string]error
	tries  int
}

func (o *operators) Store(_ context.Context, r ingest.Request) (ingest.Result, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.tries++
	fault := o.faults[r.Cluster]
	if fault == nil {
		fault = o.faults[r.Table]
	}
	if fault != nil && !pgerr.Is(fault, pgerr.TransactionResolutionUnknown) {
		return ingest.Result{}, fault
	}
	key := r.Cluster + r.Table + r.Receipt.Source
	if o.receipts[key] >= r.Receipt.Sequence {
		return ingest.Result{Repeated: true}, nil
	}
	body, err := r.Body()
	if err != nil {
		return ingest.Result{}, err
	}
	defer body.Close()
	text, _ := io.ReadAll(body)
	o.receipts[key], o.stored = r.Receipt.Sequence, append(o.stored, strings.Trim(string(text), `{"n:} `))
	if fault != nil {
		o.faults[r.Cluster] = errAway
	}
	return ingest.Result{Stored: 1}, fault
}

func (o *operators) reach(_ context.Context, cluster string) error {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.faults[cluster]
}

func (o *operators) set(name string, fault error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.faults[name] = fault
}

// rig is a publisher whose time passes at once.
type rig struct {
	*testing.T
	*operators
	*Publisher
	dir string
}

func withRig(t *testing.T, test func(*rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{T: t, operators: &operators{receipts: map[string]int64{}, faults: map[string]error{}}}
		r.open(t.TempDir())
		test(r)
	})
}

func (r *rig) open(dir string) {
	if r.Publisher != nil {
		r.Close()
	}
	p, err := Open(Config{Dir: dir, Limit: 4 * block, Path: r.operators, Reach: r.reach, Log: slog.New(slog.DiscardHandler)})
	if err != nil {
		r.Fatal(err)
	}
	r.Publisher, r.dir = p, dir
	r.Cleanup(p.Close)
}

func part(cluster, table string, n int) ingest.Request {
	return ingest.Request{Cluster: cluster, Table: table, Body: ingest.Bytes(fmt.Appendf(nil, `{"n":%d}`, n))}
}

func (r *rig) put(parts ...ingest.Request) route.Outcome { return r.Carry(r.Context(), parts)[0] }

func (r *rig) spools(parts ...ingest.Request) {
	r.Helper()
	for _, p := range parts {
		if o := r.put(p); o.Err != nil || o.Spooled != 1 {
			r.Fatalf("got %+v, want a spooled row", o)
		}
	}
}

func (r *rig) holds(want string) {
	r.Helper()
	time.Sleep(time.Minute)
	synctest.Wait()
	r.operators.mu.Lock()
	defer r.operators.mu.Unlock()
	if got := strings.Join(r.stored, " "); got != want {
		r.Fatalf("the operators hold %q, want %q", got, want)
	}
}

func (r *rig) files(pattern string) []string {
	files, _ := filepath.Glob(filepath.Join(r.dir, pattern))
	return files
}

func TestARequestOfUnknownFateIsStoredOnce(t *testing.T) {
	withRig(t, func(r *rig) {
		r.put(part("a", "t", 1))
		r.set("a", pgerr.New(pgerr.TransactionResolutionUnknown, "lost"))
		r.spools(part("a", "t", 2), part("a", "t", 3))
		r.put(part("b", "t", 4))
		if r.holds("1 2 4"); r.tries != 3 {
			r.Errorf("%d requests were sent, want 3: none to a cluster that is known to be away", r.tries)
		}
		r.open(r.dir)
		r.set("a", nil)
		r.holds("1 2 4 3")
		if u := r.Usage(); u.Bytes != 0 || len(r.files("*.*")) > 0 {
			r.Errorf("the spool is left with %+v and %q", u, r.files("*.*"))
		}
	})
}

func TestARestoredDiskNeitherDoublesOldRowsNorHidesNewOnes(t *testing.T) {
	withRig(t, func(r *rig) {
		r.set("a", errAway)
		r.spools(part("a", "t", 1))
		backup := r.TempDir()
		if err := os.CopyFS(backup, os.DirFS(r.dir)); err != nil {
			r.Fatal(err)
		}
		r.spools(part("a", "t", 2), part("a", "t", 3))
		r.set("a", nil)
		r.holds("1 2 3")
		r.put(part("a", "t", 4))
		r.set("a", errAway)
		r.open(backup)
		r.spools(part("a", "t", 5))
		r.set("a", nil)
		r.holds("1 2 3 4 5")
		r.put(part("a", "t", 6))
		r.holds("1 2 3 4 5 6")
	})
}

func TestAFullSpoolTakesNoPartOfARequest(t *testing.T) {
	withRig(t, func(r *rig) {
		r.set("a", errAway)
		first := part("a", "t", 1)
		first.Receipt = ingest.Receipt{Source: "key", Sequence: 1}
		r.spools(first, part("a", "t", 2), part("a", "t", 3), part("a", "t", 4), first)
		if o := r.put(part("b", "t", 5), part("a", "t", 6)); !pgerr.Is(o.Err, pgerr.DiskFull) {
			r.Errorf("got %+v, want 53100", o)
		}
		r.put(part("b", "t", 7))
		r.set("a", nil)
		r.holds("7 1 2 3 4")
	})
}

func TestARefusedRequestLeavesNothingInTheSpool(t *testing.T) {
	withRig(t, func(r *rig) {
		r.set("a", errAway)
		r.set("b", pgerr.New(pgerr.UndefinedTable, "no table"))
		cut := part("a", "t", 0)
		cut.Body = ingest.Bytes([]byte(`[{"n":1},`))
		if o := r.put(cut); !pgerr.Is(o.Err, pgerr.InvalidTextRepresentation) {
			r.Errorf("got %+v, want 22P02", o)
		}
		if o := r.put(part("a", "t", 2), part("b", "t", 3)); !pgerr.Is(o.Err, pgerr.UndefinedTable) {
			r.Errorf("got %+v, want 42P01", o)
		}
		r.set("a", nil)
		if r.holds(""); r.Usage().Bytes != 0 {
			r.Errorf("the spool is left with %+v", r.Usage())
		}
	})
}

func TestWhatCannotBeDeliveredHoldsUpNothingAndIsKept(t *testing.T) {
	withRig(t, func(r *rig) {
		r.set("a", errAway)
		r.spools(part("a", "never", 1), part("a", "later", 2), part("a", "t", 3))
		r.set("never", pgerr.New(pgerr.WrongObjectType, "a view"))
		r.set("later", pgerr.New(pgerr.DiskFull, "full"))
		r.set("a", nil)
		r.holds("3")
		r.set("later", nil)
		r.holds("3 2")
		aside := r.files(asideFolder + "/*")
		if len(aside) != 1 || r.Usage().Undelivered != 1 {
			r.Fatalf("set aside: %q", aside)
		}
		if text, _ := os.ReadFile(aside[0]); strings.SplitN(string(text), "\n", 3)[2] != `{"n":1}` {
			r.Errorf("the file holds %q", text)
		}
	})
}

func TestDamagedFilesAreSetAside(t *testing.T) {
	withRig(t, func(r *rig) {
		r.set("a", errAway)
		r.spools(part("a", "t", 1), part("a", "t", 2), part("a", "t", 3), part("a", "t", 4))
		r.Close()
		files := r.files("*" + EntrySuffix)
		whole, _ := os.ReadFile(files[0])
		for path, text := range map[string][]byte{
			files[0]:                               slices.Concat(whole[:len(whole)-2], []byte("9}")),
			files[2]:                               whole[:30],
			filepath.Join(r.dir, "1"+stagedSuffix): whole[:len(whole)-1],
		} {
			if err := os.WriteFile(path, text, 0o600); err != nil {
				r.Fatal(err)
			}
		}
		r.set("a", nil)
		r.open(r.dir)
		if r.holds("2 4"); r.Usage().Undelivered != 2 || len(r.files("*.*")) > 0 {
			r.Errorf("the spool is left with %+v and %q", r.Usage(), r.files("*.*"))
		}
		if err := os.WriteFile(files[0], []byte("tributary spool 2\n"), 0o600); err != nil {
			r.Fatal(err)
		}
		if _, err := Open(r.config); err == nil || !strings.Contains(err.Error(), "newer") {
			r.Errorf("a newer format gives %v", err)
		}
	})
}
