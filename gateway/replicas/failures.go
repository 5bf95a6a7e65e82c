package replicas

import (
	"fmt"
	"slices"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/ledger"
)

// Failure is why a replica did not do a piece of work.
type Failure struct {
	Node ledger.Node
	Err  error
}

// Failures lists the replicas that one piece of work has tried in vain.
type Failures []Failure

func (f Failures) has(node string) bool {
	return slices.ContainsFunc(f, func(each Failure) bool { return each.Node.Name == node })
}

// Of keeps those of one cluster.
func (f Failures) Of(cluster string) Failures {
	return slices.DeleteFunc(slices.Clone(f), func(each Failure) bool { return each.Node.Cluster != cluster })
}

// Err is the most telling of a cluster's failures, with the others in its detail.
func (f Failures) Err(cluster string) error {
	switch f = f.Of(cluster); len(f) {
	case 0:
		return pgerr.New(pgerr.CannotConnectNow, "cluster %q is unreachable: it has no operator", cluster)
	case 1:
		return f[0].Err
	}
	chief := max(0, slices.IndexFunc(f, func(each Failure) bool { return !isAbsence(each.Err) }))
	e := pgerr.From(f[chief].Err)
	return e.WithDetail("%s", strings.TrimSpace(e.Detail+" "+slices.Delete(f, chief, chief+1).String()))
}

// String has a sentence for each.
func (f Failures) String() string {
	sentences := make([]string, len(f))
	for i, each := range f {
		sentences[i] = fmt.Sprintf("Replica %q: %s.", each.Node.Name, pgerr.From(each.Err).Message)
	}
	return strings.Join(sentences, " ")
}

func isAbsence(err error) bool {
	return pgerr.Is(err, pgerr.CannotConnectNow) || pgerr.Is(err, pgerr.AdminShutdown)
}

// AtFault reports whether an error lies with a replica or its store, so that another may do better.
func AtFault(err error) bool {
	if err == nil {
		return false
	}
	code := pgerr.From(err).Code
	return Declined(err) || code == pgerr.ConnectionFailure || code[:2] == "58" || code[:2] == "XX"
}

// Declined is AtFault for a request that commits. It leaves out the faults that may strike in the middle of a commit.
func Declined(err error) bool {
	if err == nil {
		return false
	}
	code := pgerr.From(err).Code
	// The last is that of a disconnected database.
	return isAbsence(err) || code[:2] == "53" || code == pgerr.ObjectNotInPrerequisiteState
}
