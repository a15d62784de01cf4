package task

import (
	"cmp"
	"context"
	"errors"
	"path"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/inputs"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// Prompt runs the user's prompt.
func Prompt(ctx context.Context, s *Step) (Outcome, error) {
	if s.isConversation() {
		return converse(ctx, s)
	}
	pr, err := s.unprovenPullRequest(ctx)
	if err != nil {
		return Outcome{}, err
	}
	agent, err := s.Agent(ctx, pr)
	if err != nil {
		return Outcome{}, err
	}
	run := Run{Prompt: agent.Prompt}
	if s.Inputs.EventContext {
		run.Prompt = withContext(run.Prompt, s.quoteEvent(s.Event))
	}
	return agent.answer(ctx, run)
}

// unprovenPullRequest looks up the step's pull request if trust depends on it
// and the event does not say where its head is from. Otherwise a prompt needs
// no permission on pull requests.
func (s *Step) unprovenPullRequest(ctx context.Context) (*forge.PullRequest, error) {
	inEvent := s.PullRequestNumber() == s.Event.PullRequest && (s.Event.BaseSHA != "" || s.Event.Name == "workflow_run")
	if inEvent || s.Inputs.TrustedRef == inputs.TrustCheckout {
		return nil, nil
	}
	return s.PullRequest(ctx)
}

// withContext returns prompt, followed by data that is already quoted.
func withContext(prompt, quoted string) string {
	if quoted == "" {
		return prompt
	}
	return strings.TrimSpace(prompt) + "\n\nWhat started this job is quoted below. " + text.QuoteRule + "\n\n" + quoted
}

// answer makes a task of one run: with the user's schema, with the patch of its
// edits, and partial when a budget ends it.
func (a *Agent) answer(ctx context.Context, run Run) (Outcome, error) {
	var err error
	if run.patchFile, err = a.patchFile(); err != nil {
		return Outcome{}, err
	}
	run.Schema = a.schema
	result, err := a.Run(ctx, run)

	outcome := Outcome{Status: Completed, Result: result}
	for _, name := range result.ChangedFiles {
		outcome.ChangedFiles = append(outcome.ChangedFiles, path.Join(a.Subdir, name))
	}
	if failure, ok := errors.AsType[*protocol.Error](err); ok && failure.Code == protocol.CodeIncomplete {
		outcome.Status, outcome.Reason, err = Partial, err, nil
	}
	if run.patchFile != "" && result.ToolPolicy != "" { // a result that was not refused
		err = cmp.Or(err, a.step.keepPatch(ctx, run.patchFile))
	}
	return outcome, err
}
