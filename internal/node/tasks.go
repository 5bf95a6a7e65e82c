package node

import (
	"context"
	"fmt"
	"log/slog"
	"sync"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/command"
	"tributary/gateway/command/schedule"
	"tributary/gateway/command/script"
	"tributary/gateway/command/status"
)

// unattended is a caller whose notices go to a log.
func unattended(user access.User, depth int, log *slog.Logger) command.Caller {
	return command.Caller{User: user, Depth: depth, Notice: func(notice *pgerr.Error) { log.Info(notice.Message) }}
}

func (n *Node) runScript(ctx context.Context) error {
	s, err := script.Load(n.config.Script)
	if err == nil {
		s.Repeated = true
		_, err = s.Run(ctx, n.gateway, unattended(access.Admin, 0, n.config.Log.With("script", s.Name)))
	}
	return err
}

func (n *Node) openScheduler() (err error) {
	n.scheduler, err = schedule.Open(schedule.Config{Path: n.setup("schedules"), Now: n.config.Now, Log: n.config.Log,
		Run: func(ctx context.Context, task schedule.Task, depth int) error {
			s := script.Script{Lines: []command.Line{{Text: task.Text}}}
			_, err := s.Run(ctx, n.gateway, unattended(task.User, depth, n.config.Log.With("task", task.Name)))
			return err
		}})
	n.processes.Add("scheduler", func() (status.State, string) {
		return runningIf(n.serving.Load()), fmt.Sprint("tasks: ", n.scheduler.Count())
	})
	return err
}

// background runs work until the node stops, and waits for it then.
func (n *Node) background(work func(ctx context.Context)) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { work(ctx) })
	n.atStop(infallible(func() {
		cancel()
		running.Wait()
	}))
}
