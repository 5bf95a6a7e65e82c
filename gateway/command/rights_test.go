package command

import (
	"context"
	"log/slog"
	"testing"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/ledger"
)

func TestACallChecksItsUserAgainWhenItRuns(t *testing.T) {
	kim := ledger.User{ID: "1", Name: "kim", Superuser: true}
	view := ledger.Empty().With(ledger.CreateUser(kim))
	r := NewRegistry(nil, func() *ledger.View { return view }, slog.New(slog.DiscardHandler))
	r.Add("Test", &Command{Name: "act", Read: func(*Args) Call {
		return Act(func(context.Context) (string, error) {
			t.Error("the command ran")
			return "", nil
		})
	}})
	call, err := r.Require(Caller{User: access.User{Name: kim.Name, ID: kim.ID}}, "act")
	if err != nil {
		t.Fatal(err)
	}
	kim.Superuser = false
	view = view.With(view.AlterUser(kim))
	if _, err := call.Run(t.Context()); !pgerr.Is(err, pgerr.InsufficientPrivilege) {
		t.Errorf("a user who is no longer a superuser gets %v", err)
	}
	if _, err := r.Require(Caller{}, "help"); !pgerr.Is(err, pgerr.InsufficientPrivilege) {
		t.Errorf("a caller who is nobody gets %v", err)
	}
}
