// Package command is the language that is not SQL: one grammar and one registry for
// every front door. The families of commands are its subpackages.
//
// A command runs in two steps. Reading it has no effect, and gives the columns of its
// reply, so that it can be prepared and described like a query. A variable is replaced
// within the word that names it, so its value is never read as more of the command.
package command

import (
	"context"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/access"
)

// Command is an entry of the registry.
type Command struct {
	// Name is the words that the command starts with. Of two names that fit a text, the longer is taken.
	// It is empty for the one command that starts with a name of the user's.
	Name string
	// Usage has a line for each form.
	Usage string
	// About is what help and the manual say. Its first sentence is the summary.
	About string
	// Examples are run by a test, in the registry's order.
	Examples []string
	// Page is where the manual says more, such as "operations.md#retention".
	Page string
	// Public lets every user run it, and leaves to the command what each may see and do. Any other is for administrators.
	Public bool
	// Claims is set if SQL may start with Name too. It sees what follows, and says whether the text is this command.
	Claims func(a *Args) bool
	// Read takes what follows the name, and has no effect. It is called again before each run.
	// Its Call is dropped if a fails, if words are left over, or if an option was not asked for.
	Read func(a *Args) Call

	// Family is set by Registry.Add.
	Family string
}

// Call is a command with its arguments.
type Call struct {
	Columns []types.Field
	// Media is set if the reply is one bare value, and is its media type. Over the wire that
	// is one cell. For a door of Text it may come in several rows, which are joined as they are.
	Media Media
	// Changes says that it has an effect, which no transaction can take back.
	Changes bool
	// Logged, if it is set, stands for the command's text in the event log.
	Logged string
	// Run is called at most once. Its reader may work until it is closed, or ctx ends.
	Run func(ctx context.Context) (rows.Reader, error)

	// Command and Variables, which holds those that were read under names such as "!a" and "$B", are set by the registry.
	Command   *Command
	Variables map[string]string
}

// Media is the media type of a bare value.
type Media string

// The kinds of bare values.
const (
	PlainText Media = "text/plain; charset=utf-8"
	JSON      Media = "application/json"
	JSONLines Media = "application/x-ndjson"
)

// Door says what kind of reply the caller can take.
type Door int

// The doors, whose numbers cross the network.
const (
	// Wire takes result sets: the wire protocol, scripts and schedules.
	Wire Door = 0
	// Text takes a stream of text: REST.
	Text Door = 1
)

// Caller is who runs a command, and how.
type Caller struct {
	User access.User
	Door Door
	// ReadOnly refuses a command that changes anything.
	ReadOnly bool
	// Depth counts the commands within which this one runs, on any node. The registry raises it.
	Depth int
	// Variables come before the node's own. They are those of another node's Call.
	Variables map[string]string
	// Notice hears what is no error. It may be nil. It is called only from Run or its reader, on their goroutine.
	Notice func(*pgerr.Error)
}

// Notify sends the caller a notice.
func (c Caller) Notify(format string, args ...any) {
	if c.Notice != nil {
		c.Notice(pgerr.New(pgerr.SuccessfulCompletion, format, args...))
	}
}
