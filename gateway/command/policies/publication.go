package policies

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/command"
	"tributary/gateway/ingest/mapping"
	"tributary/ledger"
	"tributary/ledger/lookup"
	"tributary/planner/bind"
)

// outcome is what became of a policy.
type outcome string

const (
	inserted  outcome = "inserted"
	updated   outcome = "updated"
	unchanged outcome = "unchanged"
	dropped   outcome = "dropped"
)

// publication is a policy that has passed the checks that need no ledger.
type publication struct {
	ledger.Policy
	// table is nil for any other type.
	table *definition
}

// madeBy says how policies come about that the network keeps for itself.
var madeBy = map[string]string{
	"database":     "Use CREATE DATABASE, or connect dbms.",
	"view":         "Use CREATE VIEW.",
	"partition":    "Use partition DATABASE TABLE using COLUMN by 1 day.",
	"distribution": "Use set data distribution.",
	"user":         "Use CREATE USER.",
	"grant":        "Use GRANT.",
	"serial":       "Operators claim the values of serial columns by themselves.",
}

const (
	nodesPublish = "A node publishes its own policies, from its flags. Start it with others to change them."
	hostsPublish = "A cluster hosts a table once it has rows of it, or after create table or register table on its operator."
)

func kept(kind, hint string) error {
	return pgerr.New(pgerr.ReservedName, "this %q policy is kept by the network, and cannot be published as JSON", kind).WithHint("%s", hint)
}

func readPublication(text string) (*publication, error) {
	if _, err := lookup.Parse([]byte(text)); err != nil {
		return nil, err
	}
	p, err := ledger.ParsePolicy([]byte(text))
	if err != nil {
		return nil, err
	}
	pub := &publication{Policy: p}
	switch {
	case madeBy[p.Type] != "":
		return nil, kept(p.Type, madeBy[p.Type])
	case p.Type == "cluster" && p.Field("table") != nil:
		return nil, kept(p.Type, hostsPublish)
	case p.Type == mapping.PolicyType:
		if err := mapping.CheckPolicy(p.ID, p.Fields); err != nil {
			return nil, err
		}
	case p.Type == "table":
		if pub.table, err = readDefinition(p); err != nil {
			return nil, err
		}
		p = p.Without("create") // SQL, in which a column may be called password
	}
	return pub, checkStrings(lookup.Policy(p.JSON("")))
}

// checkStrings keeps out of the ledger, which is for good, what no node should show or could not.
func checkStrings(v lookup.Value) error {
	if v.IsString() {
		return checkString(v.Text())
	}
	for key, member := range v.Members() {
		if command.IsSecretName(key) {
			key = fmt.Sprintf(`"%s": %s`, key, numberQuoted(member.JSON())) // the key is what makes it a password
		}
		if err := checkString(key); err != nil {
			return err
		}
		if err := checkStrings(member); err != nil {
			return err
		}
	}
	return nil
}

// numberQuoted turns a JSON number into a string, as a password of digits is written as one, also by a variable.
func numberQuoted(value string) string {
	if strings.IndexAny(value, "-0123456789") == 0 {
		return `"` + value + `"`
	}
	return value
}

func checkString(text string) error {
	if strings.ContainsRune(text, 0) {
		return pgerr.New(pgerr.UntranslatableCharacter, `a policy cannot hold the character \u0000`)
	}
	if masked := command.Masked(text); masked != text {
		return pgerr.New(pgerr.InvalidParameterValue, "a policy cannot hold a password, as every node keeps it for good").
			WithDetail("It is in %q.", masked).WithHint("Write password = !variable or password = $VARIABLE, and set that on each node.")
	}
	return nil
}

// changes decide what to do only as they are published, and leave that in result.
func (p *publication) changes(update bool, now time.Time, result *outcome) []ledger.Change {
	decide := func(v *ledger.View) (change ledger.Change, err error) {
		if err := p.complete(v); err != nil {
			return change, err
		}
		if p.table != nil {
			change, *result, err = p.decideTable(v, update, now)
		} else {
			change, *result, err = p.decidePlain(v, update)
		}
		return change, err
	}
	database := func(v *ledger.View) (ledger.Change, error) {
		if p.table == nil || v.HasDatabase(p.table.database) {
			return ledger.Change{}, nil
		}
		return ledger.CreateDatabase(p.table.database), nil
	}
	return []ledger.Change{ledger.Decided(database), ledger.Decided(decide)}
}

// complete checks a uns policy against the tree and its table, and fills in what it leaves out, its id too.
func (p *publication) complete(v *ledger.View) error {
	if p.Type != ledger.TypeNamespace {
		return nil
	}
	whole, node, err := v.CompleteNode(p.Policy)
	if err != nil {
		return err
	}
	p.Policy = whole
	if node.Tie == nil {
		return nil
	}
	return bind.CheckTie(v, *node.Tie)
}

// existing is the policy that has p's id, if there is one and p may take its place.
func (p *publication) existing(v *ledger.View, update bool) (*ledger.Policy, error) {
	found := v.PoliciesWithID(p.ID)
	switch at := slices.IndexFunc(found, func(old ledger.Policy) bool { return old.Type == p.Type }); {
	case at >= 0:
		return &found[at], nil
	case len(found) > 0:
		return nil, pgerr.New(pgerr.DuplicateObject, "the id %q is that of a %q policy", p.ID, found[0].Type)
	case update:
		return nil, noPolicy(p.ID).WithHint("Give the policy the id of the one to replace, or use blockchain insert.")
	}
	return nil, nil
}

func noPolicy(id string) *pgerr.Error {
	return pgerr.New(pgerr.UndefinedObject, "there is no policy with the id %q", id)
}

func (p *publication) otherContents() error {
	return pgerr.New(pgerr.DuplicateObject, "the %q policy with the id %q has other contents", p.Type, p.ID).
		WithHint("Use blockchain update to replace it.")
}

func (p *publication) decidePlain(v *ledger.View, update bool) (none ledger.Change, _ outcome, _ error) {
	old, err := p.existing(v, update)
	switch {
	case err != nil:
		return none, "", err
	case old != nil && old.Same(p.Policy):
		return none, unchanged, nil
	case old != nil && old.Kept != nil || p.posesAsPart(v):
		return none, "", kept(p.Type, nodesPublish)
	case old == nil:
		return ledger.PutPolicy(p.Policy), inserted, nil
	case !update:
		return none, "", p.otherContents()
	}
	return ledger.PutPolicy(p.Policy), updated, nil
}

// posesAsPart reports whether look-ups would take p for the policy of one of the network's nodes or clusters.
func (p *publication) posesAsPart(v *ledger.View) bool {
	var name string
	_ = json.Unmarshal(p.Field("name"), &name) // anything else names nothing
	_, isNode := v.Node(name)
	return isNode && slices.Contains(ledger.Roles, ledger.Role(p.Type)) || p.Type == "cluster" && slices.Contains(v.Clusters(), name)
}
