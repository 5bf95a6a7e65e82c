package ledger

import (
	"cmp"
	"slices"

	"tributary/dialect/pgerr"
)

const typeUser = "user"

// User is somebody who may log in on every node.
type User struct {
	// ID is random, so a user who is dropped and made again shares nothing with the first.
	ID   string `json:"uid"`
	Name string `json:"name"`
	// Verifier is SCRAM's, in PostgreSQL's form. It is empty for a user with no password. The user's policy never shows it.
	Verifier  string `json:"verifier,omitempty"`
	Superuser bool   `json:"superuser"`
	Login     bool   `json:"login"`
}

type userBody struct {
	User
	// Passwords counts changes of the verifier, so that a rival revision which left it alone does not bring back an old one.
	Passwords int `json:"passwords,omitempty"`
}

// userState is what the entries of one user add up to.
type userState struct {
	userBody
	// born is the clock of the first put. Of users who were given one name at once, the earliest has it.
	born    int64
	dropped bool
}

func (b *userBody) id() string {
	if b.ID == "" || b.ID == Public || b.Name == "" {
		return ""
	}
	return uniqueID(typeUser, b.ID, b.Name)
}

func (b *userBody) stands(v *View) bool {
	_, ok := v.UserOf(b.ID)
	return ok
}

func (b *userBody) fold(v *View, r *record) {
	state, known := v.users[b.ID]
	if !known {
		state = userState{userBody: *b, born: r.Clock}
	}
	switch r.Op {
	case Put:
		state.born = min(state.born, r.Clock)
	case Drop:
		state.dropped = true
	}
	live := v.typedRevisions(r.key())
	if len(live) > 0 {
		state.userBody = mergeUsers(live)
	}
	v.users[b.ID] = state
	bearers := without(v.userNames[b.Name], func(id string) bool { return id == b.ID })
	if len(live) > 0 && !state.dropped {
		bearers = inserted(bearers, b.ID, func(x, y string) int { return cmp.Or(cmp.Compare(v.users[x].born, v.users[y].born), cmp.Compare(x, y)) })
	}
	setList(v.userNames, b.Name, bearers)
}

// mergeUsers takes rival revisions, the winner last. The user keeps only the powers that all of them give.
func mergeUsers(revisions []*record) userBody {
	merged := *revisions[0].body.(*userBody)
	for _, r := range revisions[1:] {
		rival := r.body.(*userBody)
		merged.Superuser, merged.Login = merged.Superuser && rival.Superuser, merged.Login && rival.Login
		if rival.Passwords >= merged.Passwords {
			merged.Verifier, merged.Passwords = rival.Verifier, rival.Passwords
		}
	}
	return merged
}

// User finds a user by name.
func (v *View) User(name string) (User, bool) {
	if bearers := v.userNames[name]; len(bearers) > 0 {
		return v.users[bearers[0]].User, true
	}
	return User{}, false
}

// UserOf finds a user by ID, but not one who is dropped or has lost the name to a rival.
func (v *View) UserOf(id string) (User, bool) {
	if u, ok := v.User(v.users[id].Name); ok && u.ID == id {
		return u, true
	}
	return User{}, false
}

// Users lists the users by name.
func (v *View) Users() []User {
	var users []User
	for _, bearers := range v.userNames {
		users = append(users, v.users[bearers[0]].User)
	}
	slices.SortFunc(users, func(a, b User) int { return cmp.Compare(a.Name, b.Name) })
	return users
}

// CreateUser adds a user with a new ID. It fails with 42710 if the name is taken.
func CreateUser(u User) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		_, taken := v.User(u.Name)
		if _, used := v.users[u.ID]; taken || used {
			return nil, pgerr.New(pgerr.DuplicateObject, "role %q already exists", u.Name)
		}
		return []edit{put(typeUser, &userBody{User: u})}, nil
	}}
}

// AlterUser replaces the user that v has of u's ID and name. It fails with 40001 if that one has changed since v.
func (v *View) AlterUser(u User) Change {
	base, _ := v.UserOf(u.ID)
	return Change{func(now *View, _ int64) ([]edit, error) {
		if present, ok := now.UserOf(u.ID); !ok || present != base || base.Name != u.Name {
			return nil, overtaken("role", u.Name)
		}
		body := &userBody{u, now.users[u.ID].Passwords}
		if u.Verifier != base.Verifier {
			body.Passwords++
		}
		return []edit{put(typeUser, body)}, nil
	}}
}

// DropUser drops a user for good, with any rivals for the name. It fails with 40001 if the user is gone.
func DropUser(u User) Change {
	return Change{func(v *View, _ int64) ([]edit, error) {
		if _, ok := v.UserOf(u.ID); !ok {
			return nil, overtaken("role", u.Name)
		}
		var edits []edit
		for _, id := range v.userNames[u.Name] {
			edits = append(edits, drop(typeUser, &userBody{User: User{ID: id, Name: u.Name}}))
		}
		return edits, nil
	}}
}
