// Package task does the work of an authorized step. It holds what all tasks
// share: the [Step], its one budget, and the [Agent], which runs the runtime
// with settings from a trusted place.
package task

import (
	"cmp"
	"context"
	"sync"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/runner"
	"a3s-action/actionhost/internal/source"
	"a3s-action/internal/redact"
	"a3s-action/runtime/protocol"
)

// A Step is what a task works with. The context that comes with it carries the
// step's deadline.
type Step struct {
	Inputs  *inputs.Inputs
	Job     runner.Job
	Environ []string // for children: it holds no credential of the job
	Event   forge.Event
	Forge   *forge.Client // nil without a repository on GitHub
	Source  *source.Repository

	Workspace string // absolute, with links resolved
	Temp      string // private, and removed when the step ends

	Redactor *redact.Redactor
	Log      *runner.Log
	Outputs  *runner.Outputs

	ledger ledger

	mu       sync.Mutex
	warnings []string // the runtime's
}

// A Status is a value of the outcome output.
type Status string

// The ways in which a step ends.
const (
	Completed Status = "completed"
	Partial   Status = "partial"
	Skipped   Status = "skipped"
	Failed    Status = "failed"
)

// An Outcome is what a task produced. It is reported beside an error too, and
// its Status is then [Failed].
type Outcome struct {
	Status Status
	Reason error // why it is partial or skipped
	// Result is the answer. The host adds what [Step.Spent] knows.
	Result protocol.Result
	// ChangedFiles are those of Result, named from the repository's root.
	ChangedFiles []string
	Review       Review
	Summary      string // Markdown for the step's summary, without model text
}

// Review is what a review or publish task adds to its [Outcome].
type Review struct {
	Published bool
	URL       string
	Findings  int // reported
	Blocking  int // open, and at least as grave as fail-on
}

// RepositoryURL returns the repository's web address, or "" without one.
func (s *Step) RepositoryURL() string {
	if s.Job.Repository == "" {
		return ""
	}
	return s.Job.ServerURL + "/" + s.Job.Repository
}

// PullRequestNumber returns the step's pull request, or 0 if it has none.
func (s *Step) PullRequestNumber() int { return cmp.Or(s.Inputs.PullRequest, s.Event.PullRequest) }

// PullRequest looks up the step's pull request. It returns nil if there is none.
func (s *Step) PullRequest(ctx context.Context) (*forge.PullRequest, error) {
	number := s.PullRequestNumber()
	if number == 0 {
		return nil, nil
	}
	if s.Forge == nil {
		return nil, invalid("pull request %d cannot be looked up without a repository", number).
			Suggest("Pass --repository, and set GITHUB_TOKEN.")
	}
	pr, err := s.Forge.PullRequest(ctx, number)
	if err != nil {
		return nil, err
	}
	return &pr, nil
}

func invalid(format string, args ...any) *protocol.Error {
	return protocol.Errorf(protocol.CodeUsageInvalid, format, args...)
}
