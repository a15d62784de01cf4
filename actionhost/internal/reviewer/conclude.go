package reviewer

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/report"
	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/runner"
	"a3s-action/actionhost/internal/task"
	"a3s-action/runtime/protocol"
)

// conclude saves a result, posts it if asked to, and gives the step's outcome.
// earlier is what the review started from; failure is why a run failed, if any.
func conclude(ctx context.Context, s *task.Step, result *review.Result, change review.Change, earlier memory, failure error) (task.Outcome, error) {
	// Whatever goes wrong from here on, the findings have been paid for.
	if err := save(s, runner.FindingsFile, result); err != nil {
		return task.Outcome{}, err
	}
	if err := ctx.Err(); errors.Is(err, context.Canceled) {
		return task.Outcome{}, err
	}
	if result.Failed() {
		return task.Outcome{}, nothingReviewed(failure)
	}

	latest, publish := earlier, s.Inputs.Review.Publish || s.Inputs.Task == inputs.TaskPublish
	if publish {
		var err error
		if latest, publish, err = lookAgain(ctx, s, result.Subject, earlier); err != nil {
			return task.Outcome{}, err
		}
	}
	r := report.Report{
		Result: result, Standing: review.Settle(latest.record, result, change),
		Change: change, RepositoryURL: s.RepositoryURL(), Redactor: s.Redactor,
	}
	outcome := outcomeOf(s, r)
	err := errors.Join(
		save(s, runner.FindingsFile, result), // again: settling may have corrected it
		save(s, runner.SARIFFile, r.SARIF()),
		save(s, runner.CodeQualityFile, r.CodeQuality()),
	)
	if err == nil && publish {
		outcome.Review.URL, outcome.Review.Published, err = post(ctx, s, r, latest.review)
	}
	return outcome, err
}

func save(s *task.Step, file runner.File, value any) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return s.Outputs.Write(file, append(content, '\n'))
}

func nothingReviewed(failure error) error {
	const what = "nothing was reviewed"
	switch {
	case failure == nil:
		return protocol.Errorf(protocol.CodeFailed, "%s: every run of every shard failed", what).
			Suggest("The shards' logs say why.")
	case errors.Is(failure, context.DeadlineExceeded), errors.Is(failure, task.ErrBudgetSpent):
		reason, _ := explain(failure)
		return protocol.Errorf(protocol.CodeIncomplete, "%s: %s", what, reason).
			Suggest("Raise timeout-seconds, max-turns, max-tokens or max-cost-usd.")
	}
	return fmt.Errorf("%s: %w", what, failure)
}

func outcomeOf(s *task.Step, r report.Report) task.Outcome {
	s.Log.Infof("%s", r.Headline())
	outcome := task.Outcome{
		Status:  task.Completed,
		Result:  protocol.Result{Text: r.Text()},
		Summary: r.StepSummary(),
		Review:  task.Review{Findings: len(r.New), Blocking: r.Reaching(review.Priority(s.Inputs.Review.FailOn))},
	}
	if r.Missed() > 0 {
		outcome.Status = task.Partial
		outcome.Reason = protocol.Errorf(protocol.CodeIncomplete, "%s", r.Gaps()).
			Suggest("findings-file gives each file's reason. The next run tries them again.")
	}
	return outcome
}
