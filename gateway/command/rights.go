package command

import (
	"context"
	"fmt"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/access"
)

// admit refuses a user who may not run the command now.
func (r *Registry) admit(user access.User, c *Command) error {
	view := r.view()
	if access.IsAdmin(view, user) || c.Public && access.Exists(view, user) {
		return nil
	}
	// Without the arguments, a refusal that repeats takes one place in the log and pushes no act out.
	r.log.Warn("refused a command", "user", user.Name, "command", c.Title())
	return access.RequireAdmin(view, user, fmt.Sprintf("run %q", c.Title()))
}

// guarded makes a call check its user again when it runs, which a portal may do long after it was read.
func (r *Registry) guarded(user access.User, text string, call Call) *Call {
	run := call.Run
	call.Run = func(ctx context.Context) (rows.Reader, error) {
		if err := r.admit(user, call.Command); err != nil {
			return nil, err
		}
		reply, err := run(ctx)
		if call.Changes && !call.Command.Public {
			if call.Logged != "" {
				text = call.Logged
			}
			r.Audit(user, text, err)
		}
		return reply, err
	}
	return &call
}

// Audit puts an administrative act in the event log, without its passwords. The error is the act's own, or nil.
func (r *Registry) Audit(user access.User, text string, err error) {
	const longest = 2000
	act := fmt.Sprintf("%.*s", longest, Masked(text))
	if err != nil {
		r.log.Info("an administrative act failed", "user", user.Name, "act", act, "error", MaskedError(text, pgerr.From(err).Message))
	} else {
		r.log.Info("an administrative act", "user", user.Name, "act", act)
	}
}

// rights says who may run the command.
func (c *Command) rights() string {
	if c.Public {
		return "any user"
	}
	return "administrators"
}
