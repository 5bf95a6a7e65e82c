// Package schedule runs commands and SQL at intervals, across restarts.
package schedule

import (
	"context"
	"log/slog"
	"slices"
	"sync"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/state"
)

// savedFrom is the least interval for which the time of the next run is saved. Saving more often would wear a flash disk.
const savedFrom = time.Minute

// Task is what a schedule command set up. Its JSON form is stored.
type Task struct {
	Name    string      `json:"name"`
	Text    string      `json:"text"`
	User    access.User `json:"user"`
	Seconds int64       `json:"seconds"`
	Stopped bool        `json:"stopped,omitempty"`
	// Next is when it is due. One that fell due while the node was down runs once, at the start.
	Next time.Time `json:"next"`
}

func (t Task) interval() time.Duration { return time.Duration(t.Seconds) * time.Second }

// history is a task's runs since the node started.
type history struct {
	running  bool
	runs     int64
	last     time.Time
	next     time.Time
	lastFail error
}

// Config is what a scheduler needs of its node.
type Config struct {
	Path string
	// Run runs a task, within so many commands.
	Run func(ctx context.Context, task Task, depth int) error
	Now func() time.Time
	Log *slog.Logger
}

// Scheduler holds a node's tasks. Each runs beside the others, and never beside itself.
type Scheduler struct {
	config Config
	tasks  *state.File[[]Task]
	// changed wakes Serve.
	changed chan struct{}

	mu        sync.Mutex
	histories map[string]*history
	draining  bool
}

// Open reads the tasks. None runs by itself before Serve.
func Open(config Config) (*Scheduler, error) {
	tasks, err := state.Open[[]Task](config.Path)
	return &Scheduler{config: config, tasks: tasks, changed: make(chan struct{}, 1), histories: map[string]*history{}}, err
}

// Serve runs the tasks as they fall due. It returns once ctx has ended and they have stopped.
func (s *Scheduler) Serve(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	for {
		// The wall clock may be set while we wait, so it is read again now and then.
		pause := time.Minute
		for _, task := range s.tasks.Get() {
			if h, wait := s.due(task); h != nil {
				running.Go(func() { s.runDue(ctx, task, h) })
			} else {
				pause = min(pause, wait)
			}
		}
		select {
		case <-time.After(pause):
		case <-s.changed:
		case <-ctx.Done():
			return
		}
	}
}

// Drain starts no more tasks, and reports whether those that were running have ended.
func (s *Scheduler) Drain() (done bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.draining = true
	for _, h := range s.histories {
		if h.running {
			return false
		}
	}
	return true
}

func (s *Scheduler) wake() {
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

func (s *Scheduler) historyOf(task Task) *history {
	if s.histories[task.Name] == nil {
		s.histories[task.Name] = &history{next: task.Next}
	}
	return s.histories[task.Name]
}

// due marks a task as running and gives its history, or else says how long to wait.
func (s *Scheduler) due(task Task) (*history, time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, now := s.historyOf(task), s.config.Now()
	if task.Stopped || h.running || s.draining {
		return nil, task.interval()
	}
	if h.next.Sub(now) > task.interval() { // the clock has been set back
		h.next = now.Add(task.interval())
	}
	if wait := h.next.Sub(now); wait > 0 {
		return nil, wait
	}
	// It keeps its phase, and runs that were missed are not made up.
	h.next = now.Add(task.interval() - now.Sub(h.next)%task.interval())
	h.running = true
	return h, 0
}

func (s *Scheduler) runDue(ctx context.Context, task Task, h *history) {
	next, err := s.run(ctx, task, h, 0)
	if ctx.Err() != nil {
		return // it was cut short, and so is still due at the next start
	}
	if err != nil {
		s.config.Log.Error("a scheduled task failed", "task", task.Name, "error", err)
	}
	if task.interval() >= savedFrom {
		if err := s.edit(task.Name, func(t *Task) { t.Next = next }); err != nil && !pgerr.Is(err, pgerr.UndefinedObject) {
			s.config.Log.Error("could not save when a task is next due", "task", task.Name, "error", err)
		}
	}
}

func (s *Scheduler) run(ctx context.Context, task Task, h *history, depth int) (next time.Time, err error) {
	began := s.config.Now()
	err = s.config.Run(ctx, task, depth)
	defer s.wake()
	s.mu.Lock()
	defer s.mu.Unlock()
	h.running, h.runs, h.last, h.lastFail = false, h.runs+1, began, err
	return h.next, err
}

// runNow runs a task once more, even a stopped one, and leaves its schedule as it is.
func (s *Scheduler) runNow(ctx context.Context, name string, depth int) error {
	tasks := s.tasks.Get()
	at, err := find(tasks, name)
	if err != nil {
		return err
	}
	s.mu.Lock()
	h := s.historyOf(tasks[at])
	busy := h.running
	h.running = true
	s.mu.Unlock()
	if busy {
		return pgerr.New(pgerr.ObjectInUse, "task %q is running already", name)
	}
	_, err = s.run(ctx, tasks[at], h, depth)
	return err
}

// add makes a task that is due at once. The same one again only takes it over for its user.
func (s *Scheduler) add(task Task) error {
	defer s.wake()
	return s.tasks.Update(func(tasks *[]Task) error {
		at, err := find(*tasks, task.Name)
		if err != nil {
			task.Next = s.config.Now()
			*tasks = append(*tasks, task)
		} else if old := (*tasks)[at]; old.Text != task.Text || old.Seconds != task.Seconds {
			return pgerr.New(pgerr.DuplicateObject, "a different task named %q already exists", task.Name).
				WithHint("Remove it first: task remove where name = %q", task.Name)
		} else {
			(*tasks)[at].User = task.User
		}
		return nil
	})
}

func (s *Scheduler) edit(name string, change func(*Task)) error {
	defer s.wake()
	return s.tasks.Update(func(tasks *[]Task) error {
		at, err := find(*tasks, name)
		if err == nil {
			change(&(*tasks)[at])
		}
		return err
	})
}

func (s *Scheduler) remove(name string) error {
	err := s.tasks.Update(func(tasks *[]Task) error {
		at, err := find(*tasks, name)
		if err == nil {
			*tasks = slices.Delete(*tasks, at, at+1)
		}
		return err
	})
	if err == nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.histories, name)
	}
	return err
}

// Count is the number of tasks.
func (s *Scheduler) Count() int { return len(s.tasks.Get()) }

func find(tasks []Task, name string) (int, error) {
	at := slices.IndexFunc(tasks, func(t Task) bool { return t.Name == name })
	if at < 0 {
		return at, pgerr.New(pgerr.UndefinedObject, "there is no task named %q", name).WithHint(`"get scheduler" lists the tasks.`)
	}
	return at, nil
}
