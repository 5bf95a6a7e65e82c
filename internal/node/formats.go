package node

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"tributary/gateway/ingest/rejected"
	"tributary/gateway/mqtt"
	"tributary/gateway/publisher"
	"tributary/internal/format"
	"tributary/internal/state"
	"tributary/ledger"
	"tributary/operator"
	"tributary/operator/replica"
)

// DataFormat is the version of a node's folder. It covers where things lie and the files that have no version
// of their own, and rises with that of any other.
const DataFormat = 1

const formatFile = "format"

// checkFormats refuses a folder in which anything is from a later release. It comes before the first change to any of it.
func (n *Node) checkFormats(ctx context.Context) error {
	marked, err := n.checkFolderFormat()
	if err != nil {
		return err
	}
	c := n.config
	for _, err := range []error{
		inFolder(n.path(setupFolder), ".json", state.CheckFormat),
		inFolder(n.path(journalFolder), mqtt.JournalSuffix, mqtt.CheckJournalFormat),
		inFolder(n.path(spoolFolder), publisher.EntrySuffix, publisher.CheckFormat),
		state.CheckFormat(n.path(replica.RecordFile)),
		ledger.CheckFormat(n.path(ledgerFile)),
		rejected.CheckFormat(ctx, n.path(rejectedFile)),
		operator.CheckFormats(ctx, operator.Config{Location: c.location(), StorePrefix: c.StorePrefix, DataDir: c.Data}),
	} {
		if err != nil {
			return err
		}
	}
	if marked {
		return nil
	}
	return state.WriteFile(n.path(formatFile), fmt.Appendln(nil, DataFormat))
}

// checkFolderFormat takes a folder without the file, which is new or has just been restored.
func (n *Node) checkFolderFormat() (marked bool, _ error) {
	text, err := os.ReadFile(n.path(formatFile))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	found, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return false, fmt.Errorf("%s should hold the number of the folder's format: remove it if no newer Tributary has used the folder", n.path(formatFile))
	}
	return true, format.Check("the data folder "+n.config.Data, found, DataFormat)
}

// inFolder checks each file with that suffix. A folder that cannot be listed is for its owner to report.
func inFolder(dir, suffix string, check func(path string) error) (first error) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if strings.HasSuffix(file.Name(), suffix) {
			first = cmp.Or(first, check(filepath.Join(dir, file.Name())))
		}
	}
	return first
}
