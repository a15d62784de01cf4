package agent

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"a3s-action/internal/text"
	"a3s-action/runtime/internal/approval"
	"a3s-action/runtime/internal/model"
	"a3s-action/runtime/internal/policy"
	"a3s-action/runtime/internal/tools"
	"a3s-action/runtime/protocol"
)

const (
	maxParallelReads = 8
	maxFailures      = 4       // turns in which one call may fail, while nothing changes
	minResultBytes   = 1 << 10 // of each result, however small the window
)

// errDenied marks the error of a call that was not let run.
var errDenied = errors.New("denied")

// A job is one call on its way to a result.
type job struct {
	call     model.Call // as the model sent it
	recorded model.Call // as the history keeps it
	output   string
	err      error // for the model
	fatal    error // for the user: it ends the run
}

// runCalls answers one reply's calls, in their order. Neighbouring reads run
// side by side, and every other call alone.
func (a *Agent) runCalls(ctx context.Context, calls, recorded []model.Call) error {
	jobs := make([]job, len(calls))
	for i := range jobs {
		jobs[i] = job{call: calls[i], recorded: recorded[i]}
	}
	allowance := a.window.resultBytes()
	for rest := jobs; len(rest) > 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		batch := nextBatch(rest)
		a.runBatch(ctx, batch)
		answers := model.Message{Role: model.User}
		for i := range batch {
			rest = rest[1:]
			result := a.conclude(&batch[i], max(minResultBytes, allowance-len(rest)*minResultBytes))
			allowance -= len(result.Text)
			answers.Results = append(answers.Results, result)
		}
		if err := cmp.Or(a.opts.Session.Add(answers), batch[0].fatal); err != nil {
			return err
		}
	}
	return a.checkProgress(jobs)
}

func nextBatch(jobs []job) []job {
	end := slices.IndexFunc(jobs, func(j job) bool { return !policy.OnlyReads(j.call.Name) })
	if end < 0 {
		return jobs
	}
	return jobs[:max(1, end)]
}

func (a *Agent) runBatch(ctx context.Context, batch []job) {
	var group errgroup.Group
	group.SetLimit(maxParallelReads)
	for i := range batch {
		j := &batch[i]
		a.opts.OnEvent(protocol.Event{Type: protocol.EventToolStart, ID: j.recorded.ID, Name: j.recorded.Name, Target: target(j.recorded)})
		if tool, allowed := a.authorize(ctx, j); allowed {
			group.Go(func() error { j.run(ctx, tool); return nil })
		}
	}
	_ = group.Wait() // each job keeps its own error
}

// authorize asks the policy, and a person if the policy says so.
func (a *Agent) authorize(ctx context.Context, j *job) (tools.Tool, bool) {
	i := slices.IndexFunc(a.opts.Tools, func(t tools.Tool) bool { return t.Name == j.call.Name })
	verdict := a.opts.Policy.Judge(j.call.Name)
	if i < 0 || verdict == policy.Deny {
		var names []string
		for _, t := range a.opts.Tools {
			names = append(names, t.Name)
		}
		j.err = fmt.Errorf("%w: this run has no tool %q. Its tools are %s; if they can't do it, say so in your answer",
			errDenied, text.OneLine(j.recorded.Name, 80), strings.Join(names, ", "))
		return tools.Tool{}, false
	}
	if verdict == policy.Ask {
		var approved bool
		if approved, j.fatal = a.opts.Ask(ctx, j.call); j.fatal != nil || !approved {
			j.err = fmt.Errorf("%w: the user did not approve this change. Don't try it another way", errDenied)
			return tools.Tool{}, false
		}
	}
	return a.opts.Tools[i], true
}

func (j *job) run(ctx context.Context, tool tools.Tool) {
	defer func() { // a fault in one tool should not cost the user the run's work
		if cause := recover(); cause != nil {
			j.err = fmt.Errorf("%s crashed (%v). Try another way", tool.Name, cause)
		}
	}()
	j.output, j.err = tool.Run(ctx, json.RawMessage(j.call.Arguments))
}

// conclude reports a finished job, and returns its result in about maxBytes.
func (a *Agent) conclude(j *job, maxBytes int) model.Result {
	result := model.Result{CallID: j.recorded.ID, Text: j.output, IsError: j.err != nil}
	switch {
	case j.err != nil:
		result.Text = "Error: " + j.err.Error() // only one wire has a flag for it
	case j.call.Name == outputTool:
		a.outcome.Object, result.Text = json.RawMessage(validUTF8(j.output)), "Accepted."
	}
	if errors.Is(j.err, errDenied) || errors.Is(j.err, approval.ErrRefused) {
		a.outcome.DeniedCalls++
	}
	result.Text = a.clean(result.Text)
	if short := clip(result.Text, maxBytes); len(short) < len(result.Text) {
		result.Text = short + "\n[Cut to fit the context window. Ask for less at a time.]"
	}
	a.opts.OnEvent(protocol.Event{Type: protocol.EventToolEnd, ID: j.recorded.ID, Name: j.recorded.Name, Failed: result.IsError})
	return result
}

// checkProgress ends a run that is going round in circles.
func (a *Agent) checkProgress(jobs []job) error {
	if a.outcome.Object != nil {
		return nil
	}
	counted, worst := map[string]bool{}, 0
	for _, j := range jobs {
		key := j.call.Name + " " + j.call.Arguments
		switch {
		case j.err == nil && !policy.OnlyReads(j.call.Name):
			clear(a.failures) // what failed before may work now
		case j.err == nil || counted[key]:
		case j.call.Name == outputTool && a.opts.Output != nil:
			if a.rejections++; a.rejections > maxRejections {
				return protocol.Errorf(protocol.CodeFailed, "the model gave no valid object in %d attempts: %v", a.rejections, errors.Unwrap(j.err)).
					Suggest("Simplify the schema, describe its properties, or choose another model.")
			}
		default:
			counted[key] = true
			a.failures[key]++
			if worst = max(worst, a.failures[key]); worst == maxFailures {
				return protocol.Errorf(protocol.CodeIncomplete, "the model repeated one failing call of %q %d times", text.OneLine(j.recorded.Name, 80), worst).
					Suggest("See the call with 'a3s code sessions show %s'. The task may need another tool policy.", a.opts.Session.ID())
			}
		}
	}
	if worst == maxFailures-1 {
		return a.tell("You keep repeating a call that fails, and once more will end the run. Take another way, or answer with what you have.")
	}
	return nil
}

// target returns what a call is about, for progress lines.
func target(call model.Call) string {
	var args struct {
		FilePath                      string `json:"file_path"`
		Command, Pattern, Query, Path string
	}
	if call.Name == outputTool || json.Unmarshal([]byte(call.Arguments), &args) != nil {
		return ""
	}
	return text.OneLine(cmp.Or(args.FilePath, args.Command, args.Pattern, args.Query, args.Path), 200)
}
