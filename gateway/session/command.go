package session

import (
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/command"
)

// readCommand reads a command afresh, as its variables may have changed.
func (s *Session) readCommand(p *Prepared) error {
	caller := command.Caller{User: s.identity.user, Depth: s.depth, Notice: func(notice *pgerr.Error) {
		severity := Notice
		if notice.Code != pgerr.SuccessfulCompletion {
			severity = Warning
		}
		s.notify(severity, notice)
	}}
	call, err := s.gateway.Commands.Require(caller, p.text)
	switch {
	case err != nil:
		return err
	case p.call != nil && !types.RecordOf(call.Columns).Equal(types.RecordOf(p.Columns)):
		return errResultChanged
	}
	p.call, p.Shape = call, Shape{HasRows: true, Columns: call.Columns}
	return nil
}

func (x *execution) command(call *command.Call) (outcome, error) {
	if call.Changes {
		if err := x.refuseLasting(call.Command.Title()); err != nil {
			return outcome{}, err
		}
	}
	reply, err := call.Run(x.env.Context)
	return outcome{tag: "SELECT", counted: true, rows: reply, settled: call.Changes}, err
}
