package rest

import (
	"context"
	"mime"
	"net/http"
	"strconv"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/reply"
)

func (s *Service) runCommand(w http.ResponseWriter, r *http.Request, user access.User) {
	text, err := commandOf(w, r)
	switch {
	case err != nil:
		fail(w, err)
	case text == "" && wantsConsole(r):
		s.consoleFile(w, r, user)
	case text == "":
		fail(w, badRequest("the request has no command").WithHint(`Send a header "command", or a body such as {"command": "help"}.`))
	default:
		out := &stream{w: w, request: r}
		err := s.answer(r, command.Caller{User: user, Door: command.Text, ReadOnly: onlyReads(r), Notice: out.notice}, text, out)
		if err != nil && context.Cause(r.Context()) == errStopping {
			err = errStopping
		}
		if pgerr.Is(err, pgerr.ReadOnlySQLTransaction) && onlyReads(r) {
			w.Header().Set("Allow", http.MethodPost)
			err = statusError{http.StatusMethodNotAllowed, pgerr.From(err).WithHint("Send it with POST.")}
		}
		out.end(err)
	}
}

func (s *Service) answer(r *http.Request, caller command.Caller, text string, out *stream) (err error) {
	if s.Logged != nil {
		end := s.Logged(caller.User, text)
		defer func() { end(err) }()
	}
	defer pgerr.Recover(&err)
	call, err := s.Commands.Require(caller, text)
	if err != nil {
		return err
	}
	result, err := call.Run(r.Context())
	if err != nil {
		return err
	}
	defer result.Close()
	spell := spellingOf(call, wantsJSON(r))
	out.w.Header().Set("Content-Type", string(spell.media))
	err = rows.Each(result, func(chunk []rows.Row) error {
		for _, row := range chunk {
			out.pending = spell.row(out.pending, row)
			if err := out.sendIfFull(); err != nil {
				return err
			}
		}
		if call.Changes {
			// What has been done is reported, even by a node that is stopping.
			return nil
		}
		return context.Cause(r.Context())
	})
	out.pending = spell.end(out.pending)
	return err
}

// spelling appends the text of a reply.
type spelling struct {
	media command.Media
	row   func(dst []byte, row rows.Row) []byte
	end   func(dst []byte) []byte
}

func spellingOf(call *command.Call, asJSON bool) spelling {
	switch {
	case call.Media != "":
		return spelling{call.Media, func(dst []byte, row rows.Row) []byte {
			if row[0].IsNull() {
				return dst
			}
			return types.AppendText(dst, call.Columns[0].Type, row[0], types.Context{})
		}, func(dst []byte) []byte { return dst }}
	case asJSON:
		objects, separator := reply.NewObjects(call.Columns, types.Context{}), byte('[')
		return spelling{command.JSON, func(dst []byte, row rows.Row) []byte {
			dst, separator = append(dst, separator), ','
			return objects.AppendRow(dst, row)
		}, func(dst []byte) []byte {
			if separator == '[' {
				dst = append(dst, '[')
			}
			return append(dst, "]\n"...)
		}}
	}
	table := reply.NewTable(call.Columns, types.Context{})
	return spelling{command.PlainText, table.AppendRow, table.AppendEnd}
}

// wantsJSON reports whether Accept names JSON, and ranks plain text no higher.
func wantsJSON(r *http.Request) bool {
	quality := map[string]float64{}
	for choice := range strings.SplitSeq(strings.Join(r.Header.Values("Accept"), ","), ",") {
		media, parameters, _ := mime.ParseMediaType(choice)
		q, err := strconv.ParseFloat(parameters["q"], 64)
		if err != nil {
			q = 1
		}
		quality[media] = q
	}
	asJSON := quality[string(command.JSON)]
	return asJSON > 0 && asJSON >= quality["text/plain"]
}
