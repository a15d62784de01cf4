package actionhost

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"a3s-action/actionhost/internal/runner"
	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/markdown"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// The exit statuses that are the host's own. An error's code gives the others:
// 1 for a failure, 2 for bad usage and 130 for a cancelled step.
const (
	exitCompleted = 0
	exitPartial   = 3
	exitFailOn    = 4
)

// minJSONOutputBytes is how long a JSON output may be whatever
// max-message-bytes says. Under 128 KiB, a later step can take it as a variable.
const minJSONOutputBytes = 120 << 10

// report tells later steps and people how the step ended, and returns its exit status.
func report(step *task.Step, outcome task.Outcome, err error, stdout io.Writer) int {
	if err != nil {
		outcome.Status, outcome.Reason = task.Failed, err
	}
	spent := step.Spent()
	result := &outcome.Result
	result.Turns, result.Usage, result.DeniedCalls = spent.Turns, spent.Usage, spent.DeniedCalls
	result.Model, result.Sandbox = spent.Model, spent.Sandbox
	result.ToolPolicy = step.Inputs.Permissions
	result.ChangedFiles = append([]string{}, result.ChangedFiles...)

	if err := writeFiles(step, outcome); err != nil && outcome.Status != task.Failed {
		outcome.Status, outcome.Reason = task.Failed, err
	}
	setOutputs(step, outcome)
	if err := step.Outputs.Summarize(summary(step, outcome)); err != nil {
		step.Log.Warnf("The step's summary was not written: %v", err)
	}
	if err := step.Outputs.Flush(); err != nil && outcome.Status != task.Failed {
		outcome.Status, outcome.Reason = task.Failed, fmt.Errorf("writing the outputs: %w", err)
	}
	printAnswer(step, outcome.Result, stdout)
	return conclude(step, outcome)
}

// document returns the step's result in the runtime's shape.
func document(step *task.Step, outcome task.Outcome) protocol.Document[protocol.Result] {
	if outcome.Status == task.Failed || outcome.Status == task.Partial && !step.Inputs.Task.Reviews() {
		doc := protocol.Failed[protocol.Result](protocol.CommandExec, outcome.Reason, step.Warnings()...)
		if doc.Error.Details.Result = nil; step.Spent().Runs > 0 {
			doc.Error.Details.Result = &outcome.Result
		}
		return doc
	}
	return protocol.Succeeded(protocol.CommandExec, &outcome.Result, step.Warnings()...)
}

func writeFiles(step *task.Step, outcome task.Outcome) error {
	doc, err := json.Marshal(document(step, outcome))
	if err != nil {
		return err
	}
	safe := markdown.Filter(step.Redactor.String(outcome.Result.Text), step.RepositoryURL())
	if step.Inputs.Permissions == protocol.PolicyWorkspaceWrite { // the step may have ended before its run
		err = step.Outputs.Remove(runner.PatchFile)
	}
	return errors.Join(
		err,
		step.Outputs.Write(runner.ResultFile, append(doc, '\n')),
		step.Outputs.Write(runner.MessageFile, []byte(outcome.Result.Text)),
		step.Outputs.Write(runner.SafeMessageFile, []byte(safe)),
	)
}

func setOutputs(step *task.Step, outcome task.Outcome) {
	in, result := step.Inputs, outcome.Result
	message, truncated := text.Truncate(step.Redactor.String(result.Text), in.MaxMessageBytes)
	for name, value := range map[string]string{
		"outcome":                 string(outcome.Status),
		"final-message":           message,
		"final-message-truncated": strconv.FormatBool(truncated),
		"session-id":              step.Excerpt(result.SessionID, 256),
		"review-published":        strconv.FormatBool(outcome.Review.Published),
		"review-url":              outcome.Review.URL,
		"review-findings":         strconv.Itoa(outcome.Review.Findings),
	} {
		step.Outputs.Set(name, value)
	}

	setJSON := func(name string, value any) {
		data, _ := json.Marshal(value) // all of it came from JSON
		data = step.Redactor.JSON(data)
		if limit := max(in.MaxMessageBytes, minJSONOutputBytes); len(data) > limit {
			step.Log.Warnf("%s is left empty, because it is larger than %s. Read it from result-file.", name, text.Size(int64(limit)))
			data = nil
		}
		step.Outputs.Set(name, string(data))
	}
	setJSON("usage-json", result.Usage)
	setJSON("changed-files", append([]string{}, outcome.ChangedFiles...))
	if step.Outputs.Set("structured-output", ""); len(result.Object) > 0 {
		setJSON("structured-output", result.Object)
	}
}

// printAnswer shows the answer to a person at a terminal, or to whoever asks.
func printAnswer(step *task.Step, result protocol.Result, stdout io.Writer) {
	file, ok := stdout.(*os.File)
	watched := ok && !step.Job.Actions && term.IsTerminal(int(file.Fd()))
	answer := cmp.Or(result.Text, string(result.Object))
	if answer == "" || !watched && !step.Inputs.Standalone.Print {
		return
	}
	if answer = step.Redactor.String(text.StripControl(answer)); step.Job.Actions {
		answer = runner.Defuse(answer)
	}
	fmt.Fprintln(stdout, strings.TrimSuffix(answer, "\n"))
}

// conclude ends the log, and returns the exit status.
func conclude(step *task.Step, outcome task.Outcome) int {
	in, log := step.Inputs, step.Log
	if spent := step.Spent(); spent.Runs > 0 {
		log.Infof("Used %s and %s.", text.Count(spent.Turns, "turn"), describeUsage(spent.Usage))
	}
	if dir := step.Outputs.Dir(); !step.Job.Actions && in.Standalone.OutputDir == "" && dir != "" {
		log.Infof("The outputs are in %s", dir)
	}
	fail := func(message string, status int) int {
		log.Annotate(runner.Annotation{Level: runner.Error, Message: message})
		return status
	}
	switch {
	case outcome.Status == task.Failed:
		return fail(causeAndFix(outcome.Reason), protocol.AsError(outcome.Reason).Code.ExitStatus())
	case outcome.Review.Blocking > 0:
		return fail(fmt.Sprintf("fail-on is reached: the review has %s of priority %s or graver.",
			text.Count(outcome.Review.Blocking, "open finding"), in.Review.FailOn), exitFailOn)
	case outcome.Status == task.Partial && in.Task.Reviews() && in.Review.FailOn == "":
		log.Warnf("The review is partial: %s", causeAndFix(outcome.Reason))
	case outcome.Status == task.Partial: // a gate can't pass code that it did not read
		return fail("The work is partial: "+causeAndFix(outcome.Reason), exitPartial)
	case outcome.Status == task.Skipped:
		log.Infof("Skipped: %s", causeAndFix(outcome.Reason))
	}
	return exitCompleted
}

func causeAndFix(err error) string {
	failure := protocol.AsError(err)
	return strings.TrimSpace(failure.Message + "\n" + failure.Suggestion)
}
