package shell

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"a3s-action/internal/text"
	"a3s-action/runtime/internal/approval"
	"a3s-action/runtime/internal/tools"
)

// maxCommandBytes is below what Linux takes in one argument.
const maxCommandBytes = 120 << 10

// An answer is what the tools say about a run.
type answer struct {
	ID    string `json:"id"`
	Shell string `json:"shell"`
	State State  `json:"state"`
	Exit
	Reason   string  `json:"reason,omitempty"`
	TimedOut bool    `json:"timedOut,omitempty"`
	Output   *string `json:"output,omitempty"`
}

func (m *Manager) answer(r *run) answer {
	info := m.describe(r)
	return answer{ID: info.ID, Shell: info.Shell, State: info.State, Exit: info.Exit, Reason: info.Reason}
}

// report adds output to an answer. The state is taken first, so that a run that
// is said to be completed has no output to come.
func (m *Manager) report(ctx context.Context, r *run, v view) (answer, error) {
	a := m.answer(r)
	output, err := r.show(ctx, v)
	a.Output = &output
	return a, err
}

type waitArguments struct {
	Timeout *tools.Number `json:"timeout"`
	view
}

func (w *waitArguments) check() error {
	if w.Timeout != nil && *w.Timeout < 0 {
		return errors.New("timeout must be a number of milliseconds, or 0 to wait without limit")
	}
	return w.compile()
}

func (m *Manager) waitAndReport(ctx context.Context, r *run, args waitArguments) (answer, error) {
	var limit time.Duration
	if args.Timeout != nil {
		limit = time.Duration(*args.Timeout) * time.Millisecond
	}
	if err := r.wait(ctx, limit); err != nil {
		return answer{}, err
	}
	a, err := m.report(ctx, r, args.view)
	a.TimedOut = !a.State.final()
	return a, err
}

type runArguments struct {
	Command        string   `json:"command"`
	Explanation    *string  `json:"explanation"`
	Goal           *string  `json:"goal"`
	RiskAssessment *string  `json:"riskAssessment"`
	Context        []string `json:"riskAssessmentContext"`
	Dir            string   `json:"cwd"`
	waitArguments
}

func (a *runArguments) check() error {
	switch {
	case strings.TrimSpace(a.Command) == "":
		return errors.New("command is required")
	case len(a.Command) > maxCommandBytes:
		return fmt.Errorf("command exceeds %s: write it to a file and run that", text.Size(maxCommandBytes))
	case strings.Contains(a.Command, "\x00"):
		return errors.New("command holds a NUL character, which no shell takes")
	case a.Explanation == nil || a.Goal == nil || a.RiskAssessment == nil:
		return errors.New("explanation, goal and riskAssessment are required: give a short sentence for each")
	}
	return a.waitArguments.check()
}

func (m *Manager) run(ctx context.Context, args runArguments, caller Caller) (answer, error) {
	dir, err := m.folder(args.Dir)
	if err := errors.Join(args.check(), err); err != nil {
		return answer{}, err
	}
	r, err := m.enqueue(args.Command, dir, caller.ID)
	if err != nil {
		return answer{}, err
	}
	request := approval.Request{
		ID: m.describe(r).ID, Shell: m.shell, Dir: dir, Command: args.Command,
		Explanation: *args.Explanation, Goal: *args.Goal, RiskAssessment: *args.RiskAssessment, Context: args.Context,
	}
	if err := m.execute(ctx, r, request, caller); err != nil {
		return answer{}, err
	}
	if args.Timeout == nil {
		return answer{ID: request.ID, Shell: m.shell, State: Running}, nil
	}
	return m.waitAndReport(ctx, r, args.waitArguments)
}

type idArguments struct {
	ID string `json:"id"`
}

type awaitArguments struct {
	idArguments
	waitArguments
}

func (m *Manager) await(ctx context.Context, args awaitArguments) (answer, error) {
	r, err := m.find(args.ID)
	if err := errors.Join(err, args.check()); err != nil {
		return answer{}, err
	}
	return m.waitAndReport(ctx, r, args.waitArguments)
}

type peekArguments struct {
	idArguments
	view
}

func (m *Manager) peek(ctx context.Context, args peekArguments) (answer, error) {
	r, err := m.find(args.ID)
	if err := errors.Join(err, args.compile()); err != nil {
		return answer{}, err
	}
	return m.report(ctx, r, args.view)
}

type sendArguments struct {
	ID     string        `json:"id"`
	Input  string        `json:"input"`
	Secret tools.Boolean `json:"secret"`
}

func (m *Manager) send(_ context.Context, args sendArguments) (answer, error) {
	r, err := m.find(args.ID)
	if err != nil {
		return answer{}, err
	}
	line := strings.TrimRight(args.Input, "\r\n")
	if strings.TrimSpace(line) == "" {
		line = ""
	}
	if strings.ContainsAny(line, "\r\n") {
		return answer{}, errors.New("input must be one line: send each line by itself")
	}
	a := m.answer(r)
	if a.State != Running {
		return answer{}, fmt.Errorf("the command is %s, so it takes no input", a.State)
	}
	if args.Secret {
		r.process.filter.hide(line)
	}
	return a, r.process.send(line)
}

func (m *Manager) end(ctx context.Context, args idArguments) (answer, error) {
	r, err := m.find(args.ID)
	if err != nil {
		return answer{}, err
	}
	r.kill()
	select {
	case <-r.gone:
		return m.answer(r), nil
	case <-ctx.Done():
		return answer{}, ctx.Err()
	}
}

// A commandAnswer is what the tools say about a run's command line.
type commandAnswer struct {
	ID      string `json:"id"`
	Command string `json:"command"`
	Dir     string `json:"cwd"`
	State   State  `json:"state"`
}

func commandOf(info Info) commandAnswer {
	return commandAnswer{info.ID, info.Command, info.Dir, info.State}
}

func (m *Manager) command(_ context.Context, args idArguments) (commandAnswer, error) {
	r, err := m.find(args.ID)
	if err != nil {
		return commandAnswer{}, err
	}
	return commandOf(m.describe(r)), nil
}

func (m *Manager) lastCommand(context.Context, struct{}) (commandAnswer, error) {
	runs := m.Runs()
	if len(runs) == 0 {
		return commandAnswer{}, errors.New("no command has been run yet")
	}
	return commandOf(runs[len(runs)-1]), nil
}
