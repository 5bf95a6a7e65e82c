package schedule

import (
	"context"
	"fmt"
	"time"

	"tributary/dialect/pgerr"
	"tributary/dialect/rows"
	"tributary/dialect/types"
	"tributary/gateway/command"
	"tributary/gateway/command/script"
)

const page = "operations.md#schedules"

// Commands is the family.
func Commands(s *Scheduler) []*command.Command {
	return []*command.Command{
		s.scheduleCommand(), s.listCommand(),
		taskCommand("stop", "stopped", "Keeps a task from running, also after a restart. A run that has begun goes on to its end.",
			func(_ context.Context, name string, _ int) error {
				return s.edit(name, func(t *Task) { t.Stopped = true })
			}),
		taskCommand("run", "has run", "Runs a task now, even a stopped one, and fails if that does. Its schedule stays as it is.",
			func(ctx context.Context, name string, depth int) error { return s.runNow(ctx, name, depth) }),
		taskCommand("resume", "resumed", "Lets a stopped task run again: at once, if it fell due meanwhile.",
			func(_ context.Context, name string, _ int) error {
				return s.edit(name, func(t *Task) { t.Stopped = false })
			}),
		taskCommand("remove", "removed", "Removes a task for good.",
			func(_ context.Context, name string, _ int) error { return s.remove(name) }),
	}
}

func (s *Scheduler) scheduleCommand() *command.Command {
	return &command.Command{
		Name: "schedule", Usage: `schedule time = N second|minute|hour|day|week [and name = "NAME"] task COMMAND`,
		About: "Runs a command or an SQL statement on this node, now and then at an interval. " +
			"The task is checked first, and its variables are read at each run. A task with no name is named by its text. " +
			"It runs with the rights that its owner, who last gave this command, has at each run.",
		Examples: []string{`schedule time = 1 day and name = "Drop old data" task drop partition where dbms = my_data and table = ping_sensor and keep = 30`},
		Page:     page,
		Read: func(a *command.Args) command.Call {
			task := readTask(a)
			return command.Act(func(context.Context) (string, error) {
				return fmt.Sprintf("task %q runs every %s", task.Name, formatInterval(task.Seconds)), s.add(task)
			})
		},
	}
}

func readTask(a *command.Args) Task {
	a.Keyword("where")
	o := a.NewOptions()
	for more := true; more; more = a.Keyword("and") {
		key := a.Written("an option", "=").Name()
		if !a.Symbol("=") {
			a.Missing(`"=" after "` + key + `"`)
		}
		value := a.Value("the value of " + key)
		if key != "name" && !a.AtEnd() && !a.Sees("and") && !a.Sees("task") {
			value.Text += " " + a.Value("a unit of time").Text
		}
		o.Add(key, value)
	}
	a.Expect("task")
	task := Task{Text: a.Rest("a command"), User: a.Caller.User}
	task.Name = o.Text("name", command.Masked(task.Text))
	if every, ok := o.Require("time").Get("time"); ok {
		var err error
		task.Seconds, err = parseInterval(every.Text)
		a.Fail(err)
	}
	if a.Registry().Find(task.Text) != nil {
		a.Command(task.Text)
	} else if err := script.Check(a.Registry(), task.Text); err != nil {
		e := *pgerr.From(err)
		e.Position = 0
		a.Fail(&e)
	}
	return task
}

func taskCommand(verb, done, about string, act func(ctx context.Context, name string, depth int) error) *command.Command {
	return &command.Command{
		Name: "task " + verb, Usage: "task " + verb + ` where name = "NAME"`, About: about, Page: page,
		Examples: []string{"task " + verb + ` where name = "Drop old data"`},
		Read: func(a *command.Args) command.Call {
			name := a.Where().Require("name").Text("name", "")
			return command.Act(func(ctx context.Context) (string, error) {
				return fmt.Sprintf("task %q %s", name, done), act(ctx, name, a.Caller.Depth)
			})
		},
	}
}

func (s *Scheduler) listCommand() *command.Command {
	columns := append(command.TextColumns("name", "time", "task", "state"),
		types.Field{Name: "runs", Type: types.Int8}, types.Field{Name: "last_run", Type: types.Timestamptz},
		types.Field{Name: "next_run", Type: types.Timestamptz}, types.Field{Name: "last_error", Type: types.Text}, types.Field{Name: "owner", Type: types.Text})
	return &command.Command{
		Name: "get scheduler", Usage: "get scheduler", Page: page,
		About:    "Lists this node's tasks, with their runs since it started, the error of the last if that failed, and their owners.",
		Examples: []string{"get scheduler"},
		Read: func(*command.Args) command.Call {
			return command.Table(columns, func(context.Context) (list []rows.Row, _ error) {
				for _, task := range s.tasks.Get() {
					list = append(list, s.row(task))
				}
				return list, nil
			})
		},
	}
}

func (s *Scheduler) row(task Task) rows.Row {
	s.mu.Lock()
	h := *s.historyOf(task)
	s.mu.Unlock()
	state := "waiting"
	if task.Stopped {
		state, h.next = "stopped", time.Time{}
	}
	if h.running {
		state = "running"
	}
	var failure types.Value
	if h.lastFail != nil {
		failure = types.NewStr(pgerr.From(h.lastFail).Message)
	}
	return append(command.TextRow(task.Name, formatInterval(task.Seconds), command.Masked(task.Text), state),
		types.NewInt(h.runs), moment(h.last), moment(h.next), failure, types.NewStr(task.User.Name))
}

func moment(t time.Time) types.Value {
	if t.IsZero() {
		return types.Value{}
	}
	return types.NewInt(t.UnixMicro())
}
