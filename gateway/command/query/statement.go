package query

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/gateway/command"
	"tributary/gateway/computed"
	"tributary/gateway/fanout"
	"tributary/gateway/session"
	"tributary/gateway/settings"
	"tributary/planner/parse"
)

var errNoOperator = pgerr.New(pgerr.ObjectNotInPrerequisiteState, "this node is no operator, and holds no rows of its own").
	WithHint("To ask the network, put run client () before the sql command.")

// statement is a sql command that has been read.
type statement struct {
	gateway   *session.Gateway
	caller    command.Caller
	single    session.Single
	written   string
	expansion *parse.Expansion

	format  format
	stat    bool
	maxTime time.Duration
	// keepAs names the table of system_query that takes the result, if one does.
	keepAs string
}

func (s *statement) call(a *command.Args, to *destination) command.Call {
	if a.Failed() {
		return command.Call{}
	}
	if to.here || to.named() {
		// Which clusters may be known only once a look-up has run.
		s.single.Within = &fanout.Confinement{}
	}
	if to.subset {
		s.single.Settings[settings.Subset], s.single.Patience = "on", to.timeout
	}
	// The timeout holds once for finding who answers, and again for the answer.
	if limit := to.timeout + s.single.Patience; limit > 0 {
		s.maxTime = min(cmp.Or(s.maxTime, limit), limit)
	}
	described, err := s.gateway.Describe(s.single)
	a.Fail(s.located(err))
	if s.keepAs != "" && described.Changes {
		a.Failf("option \"table\" keeps the result of a query, and this statement changes something")
	}
	s.single.Described = &described.Shape
	call, present := s.presentation(described.Shape)
	call.Changes = described.Changes || s.keepAs != ""
	call.Run = func(ctx context.Context) (rows.Reader, error) {
		began := time.Now()
		answer, err := s.ask(ctx, to)
		if err != nil {
			return nil, err
		}
		return present(answer, began)
	}
	return call
}

func (s *statement) ask(ctx context.Context, to *destination) (answer *session.Answer, err error) {
	if s.single.Within, err = to.confinement(ctx, s.gateway); err != nil {
		return nil, err
	}
	if s.caller.Notice != nil {
		s.single.Notice = func(severity session.Severity, notice *pgerr.Error) {
			// A caller tells a notice from a warning by its code.
			if severity == session.Notice {
				s.caller.Notify("%s", notice.Message)
			} else {
				s.caller.Notice(notice)
			}
		}
	}
	cancel := func() {}
	if s.maxTime > 0 {
		ctx, cancel = context.WithTimeout(ctx, s.maxTime)
	}
	if answer, err = s.gateway.Ask(ctx, s.single); err != nil {
		cancel()
		return nil, s.located(err)
	}
	source := answer.Rows
	answer.Rows = rows.Func(func() ([]rows.Row, error) {
		chunk, err := source.Next()
		return chunk, s.located(err)
	}, func() {
		source.Close()
		cancel()
	})
	if s.keepAs != "" {
		answer.Rows, err = s.keep(answer)
	}
	return answer, err
}

// keep stores an answer in system_query, and gives its rows again.
func (s *statement) keep(answer *session.Answer) (rows.Reader, error) {
	copied := s.gateway.Network.NewSpool()
	err := s.gateway.Results.Keep(computed.Asker{User: s.caller.User, View: s.gateway.View()}, s.keepAs, slices.Clone(answer.Columns), rows.Map(answer.Rows, func(chunk []rows.Row) ([]rows.Row, error) {
		return chunk, copied.Append(chunk)
	}))
	if err != nil {
		copied.Close()
		return nil, err
	}
	return fanout.Drain(copied)
}

// located says in words where an error lies, as its position would count in a text that the client did not send.
func (s *statement) located(err error) error {
	const shown = 40
	if err == nil || pgerr.From(err).Position == 0 {
		return err
	}
	e := *pgerr.From(err)
	at := min(s.expansion.Written(e.Position-1), len(s.written))
	near, _, _ := strings.Cut(s.written[at:], "\n")
	e.Position, e.Where = 0, fmt.Sprintf("at character %d of the statement: %.*s", utf8.RuneCountInString(s.written[:at])+1, shown, near)
	return &e
}
