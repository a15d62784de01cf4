// Package actionhost is the host of the action. It holds the GitHub token and
// never talks to a model: that is left to the runtime, which it starts as a
// child that never sees the token.
package actionhost

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/launch"
	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/version"
	"a3s-action/runtime/protocol"
)

// RuntimeCommand is the first argument with which the host starts its own
// executable as the built-in runtime. The caller of [Main] must serve it.
const RuntimeCommand = launch.BuiltInCommand

// Main runs one step, and returns its exit status.
func Main(ctx context.Context, args, environ []string, stdout, stderr io.Writer) int {
	in, err := inputs.Parse(args, lookupIn(environ))
	switch {
	case errors.Is(err, inputs.ErrHelp):
		fmt.Fprint(stdout, inputs.Help())
		return exitCompleted
	case slices.Equal(args, []string{"--version"}):
		fmt.Fprintln(stdout, "a3s-action", version.String())
		return exitCompleted
	}

	step, openErr := open(in, environ, stdout, stderr)
	var outcome task.Outcome
	if err = cmp.Or(err, openErr); err == nil {
		outcome, err = run(ctx, step, environ)
	}
	return report(step, outcome, err, stdout)
}

func run(ctx context.Context, step *task.Step, environ []string) (outcome task.Outcome, err error) {
	in := step.Inputs
	ctx, cancel := context.WithTimeout(ctx, in.Timeout)
	defer cancel()
	defer func() { err = explainEnd(ctx, err, in) }()

	step.Log.Infof("a3s-action %s: %s, %s", version.String(), in.Task, in.Permissions)
	if err := connect(step); err != nil {
		return outcome, err
	}
	if reason := skips(step); reason != "" { // first, so that a stranger's chatter makes no red run
		return task.Outcome{Status: task.Skipped, Reason: errors.New(reason)}, nil
	}

	switch err := authorize(ctx, step); {
	case errors.Is(err, forge.ErrDenied) && in.OnUnauthorized == "skip":
		return task.Outcome{Status: task.Skipped, Reason: err}, nil
	case err != nil:
		return outcome, err
	}

	defer release(step)
	if err := prepare(step, environ); err != nil {
		return outcome, err
	}
	return dispatch(ctx, step) // gathers what the task needs, and launches the runtime
}

// explainEnd blames a failure on the signal or the deadline that brought it about.
func explainEnd(ctx context.Context, err error, in *inputs.Inputs) error {
	switch {
	case err == nil || ctx.Err() == nil:
		return err
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return protocol.Errorf(protocol.CodeFailed, "the step timed out after %.0f seconds", in.Timeout.Seconds()).
			Suggest("Raise timeout-seconds, or ask for less.")
	default:
		return protocol.Errorf(protocol.CodeCancelled, "the step was cancelled").
			Suggest("Run the job again, if that was not meant.")
	}
}
