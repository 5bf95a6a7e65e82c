package watch

import (
	"bytes"
	"context"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/ingest"
)

// rig is a folder with its own clock, and a sink that keeps receipts.
type rig struct {
	*testing.T
	folder   *Folder
	now      time.Time
	log      bytes.Buffer
	receipts map[string]bool
	stored   []string
	// before fails a request that is not stored, and after one that is.
	before, after error
}

func newRig(t *testing.T) *rig {
	r := &rig{T: t, now: time.Now(), receipts: map[string]bool{}}
	r.start(t.TempDir())
	return r
}

func (r *rig) start(dir string) {
	r.folder = &Folder{Dir: dir, Sink: r, Log: slog.New(slog.NewTextHandler(&r.log, nil))}
}

func (r *rig) Store(_ context.Context, request ingest.Request) (ingest.Result, error) {
	if r.before != nil || r.receipts[request.Receipt.Source] {
		return ingest.Result{Repeated: true}, r.before
	}
	body, err := request.Body()
	if err != nil {
		return ingest.Result{}, err
	}
	defer body.Close()
	text, _ := io.ReadAll(body)
	r.receipts[request.Receipt.Source], r.stored = true, append(r.stored, request.Database+" "+request.Table+" "+string(text))
	return ingest.Result{Stored: 1}, r.after
}

func (r *rig) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *rig) put(name, text string) {
	r.must(os.WriteFile(filepath.Join(r.folder.Dir, name), []byte(text), 0o600))
}

// wait lets a minute pass, and checks all that has been stored.
func (r *rig) wait(want ...string) {
	r.Helper()
	for range 2 {
		r.must(r.folder.look(r.Context(), r.now))
		r.now = r.now.Add(unverified)
	}
	if !slices.Equal(r.stored, want) {
		r.Fatalf("stored %q, want %q", r.stored, want)
	}
}

func (r *rig) holds(folder string, want ...string) {
	r.Helper()
	names, _ := filepath.Glob(filepath.Join(r.folder.Dir, folder, "*", "*"))
	for i := range names {
		names[i] = filepath.Base(names[i])
	}
	if !slices.Equal(names, want) {
		r.Fatalf("%s holds %q, want %q", folder, names, want)
	}
}

func TestOnceAcrossAnOutageAndARestart(t *testing.T) {
	r := newRig(t)
	r.put("d.t.1.json", `{"a":1}`)
	r.put("d.t.2.part", `{"a":2}`)
	r.before = pgerr.New(pgerr.ConnectionFailure, "away")
	r.wait()
	r.before, r.after = nil, pgerr.New(pgerr.TransactionResolutionUnknown, "the reply was lost")
	r.wait(`d t {"a":1}`)
	r.holds(doneFolder, "d.t.1.json")

	r.put("d.t.1.json", `{"a":1}`)
	r.must(r.folder.look(r.Context(), r.now))
	r.now = r.now.Add(unverified)
	r.must(r.folder.look(r.Context(), r.now))
	r.holds(loadingFolder, "d.t.1.json")
	r.start(r.folder.Dir)
	r.wait(`d t {"a":1}`, `d t {"a":1}`)
	r.holds(loadingFolder)
}

func TestAFileThatIsBeingWrittenIsLeft(t *testing.T) {
	r := newRig(t)
	r.put("d.t.json", "{\"a\":1}\n{\"a\"")
	r.wait()
	file, err := os.Create(filepath.Join(r.folder.Dir, "d.t.json"))
	r.must(err)
	_, err = file.WriteString("{\"a\":1}\n")
	r.must(err)
	if runtime.GOOS == "linux" {
		r.wait()
	}
	_, err = file.WriteString(`{"a":2}`)
	r.must(err)
	r.must(file.Close())
	r.wait("d t {\"a\":1}\n{\"a\":2}")
}

func TestFailedFilesAreSetAside(t *testing.T) {
	r := newRig(t)
	r.put("nameless.json", `{}`)
	r.wait()
	r.put("d.t.json", `{}`)
	r.before = pgerr.New(pgerr.WrongObjectType, "t is a view")
	r.wait()
	r.holds(errorFolder, "nameless.json", "d.t.json")
	if log := r.log.String(); !strings.Contains(log, "DATABASE.TABLE.json") || !strings.Contains(log, "t is a view") || r.folder.Status().Failed != 2 {
		t.Errorf("%+v, and the log has %s", r.folder.Status(), log)
	}
}

func TestDoneIsBounded(t *testing.T) {
	r := newRig(t)
	done := filepath.Join(r.folder.Dir, doneFolder)
	for _, name := range []string{"a", "b", "c", "d"} {
		r.put(name, "12345")
		r.must(move(filepath.Join(r.folder.Dir, name), filepath.Join(done, name), name))
	}
	r.must(trim(done, 3, 100))
	r.holds(doneFolder, "b", "c", "d")
	r.must(trim(done, 3, 14))
	r.holds(doneFolder, "c", "d")
}
