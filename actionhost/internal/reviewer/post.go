package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/report"
	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/runner"
	"a3s-action/actionhost/internal/task"
)

// lookAgain reads the head and the record just before posting: another run may
// have posted since this one began. It reports whether to go on, which is not
// so once a later head has been reviewed.
func lookAgain(ctx context.Context, s *task.Step, subject review.Subject, earlier memory) (latest memory, current bool, err error) {
	pr, err := s.Forge.PullRequest(ctx, subject.PullRequest)
	if err != nil {
		return memory{}, false, err
	}
	if latest, err = recall(ctx, s, subject.PullRequest); err != nil {
		return memory{}, false, err
	}
	recorded := latest.record.Head
	if pr.HeadSHA != subject.Head && recorded != subject.Head && (recorded == pr.HeadSHA || recorded != earlier.record.Head) {
		s.Log.Infof("Nothing is posted: the pull request has moved on, and a later push has been reviewed.")
		return earlier, false, nil
	}
	return latest, true, nil
}

// post posts a new review or, with nothing new to say, updates the last one.
// With a token that may not write, it shows the findings as annotations.
func post(ctx context.Context, s *task.Step, r report.Report, last forge.Review) (url string, published bool, err error) {
	var posted forge.Review
	if len(r.New) == 0 && last.ID != 0 {
		posted, err = s.Forge.UpdateReview(ctx, r.PullRequest, last.ID, r.Update(last))
	} else {
		posted, err = create(ctx, s, r)
	}
	switch {
	case errors.Is(err, forge.ErrReadOnly):
		s.Log.Warnf("The token may not post a review, so findings are shown as annotations. " +
			"Give the job `pull-requests: write` under `permissions`; a fork's pull_request run never gets it.")
		annotate(s, r)
		return "", false, nil
	case err != nil:
		return "", false, err
	}
	s.Log.Infof("The review is at %s", posted.URL)
	return posted.URL, true, nil
}

func create(ctx context.Context, s *task.Step, r report.Report) (forge.Review, error) {
	draft := r.Draft(report.MaxInline)
	posted, err := s.Forge.CreateReview(ctx, r.PullRequest, draft)
	if errors.Is(err, forge.ErrRejected) && len(draft.Comments) > 0 {
		// GitHub does not say which comment it objects to.
		s.Log.Warnf("The findings go into the review's body: %v", err)
		return s.Forge.CreateReview(ctx, r.PullRequest, r.Draft(0))
	}
	return posted, err
}

func annotate(s *task.Step, r report.Report) {
	for _, f := range r.Open() {
		level := runner.Warning
		if f.Priority.Reaches(review.P1) {
			level = runner.Error
		}
		first, last := r.Change.Span(f)
		s.Log.Annotate(runner.Annotation{
			Level: level, File: f.Path, Line: first, EndLine: last,
			Title: fmt.Sprintf("%s: %s", f.Priority, f.Title), Message: cmp.Or(f.Body, f.Title),
		})
	}
}
