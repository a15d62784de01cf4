package reviewer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"a3s-action/actionhost/internal/review"
	"a3s-action/actionhost/internal/task"
	"a3s-action/runtime/protocol"
)

const (
	// maxRuns is how many bundles are read at a time.
	maxRuns = 4
	// maxFailuresInARow is when a provider is taken to be down.
	maxFailuresInARow = 8
	// publishingTime is kept back from the runs, up to a quarter of the step's.
	publishingTime = 30 * time.Second
)

// A reader has a model read bundles.
type reader struct {
	step  *task.Step
	agent *task.Agent
	brief *review.Brief
	head  *head
}

// A reading is what came of a bundle, or of part of one that had to be split.
type reading struct {
	paths  []string
	answer review.Answer
	err    error
}

// readAll reads bundles, a few at a time, and enters what came of them in
// result. It returns the first failure, if any.
func (r *reader) readAll(ctx context.Context, bundles []review.Bundle, result *review.Result) error {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithDeadline(ctx, deadline.Add(-min(publishingTime, r.step.Inputs.Timeout/4)))
		defer cancel()
	}
	var (
		readings = make([][]reading, len(bundles))
		ended    = make(chan int)
		running  int
		health   health
	)
	await := func() {
		health.note(readings[<-ended])
		running--
	}
	for i, bundle := range bundles {
		for running >= r.width() {
			await()
		}
		if health.fatal != nil {
			readings[i] = []reading{{paths: bundle.Paths(), err: health.fatal}}
			continue
		}
		run := task.Run{
			Label:   fmt.Sprintf("%d/%d", i+1, len(bundles)),
			Dir:     r.head.root.Name(),
			Sharers: min(r.width(), running+len(bundles)-i),
		}
		running++
		go func() {
			readings[i] = r.read(ctx, run, bundle)
			ended <- i
		}()
	}
	for running > 0 {
		await()
	}
	return enter(slices.Concat(readings...), result)
}

// width returns how many runs to have going. Under a budget the first goes
// alone, to learn what one costs, and so do the last: four shares that are each
// too small would finish nothing, where the whole would finish one.
func (r *reader) width() int {
	in, spent := r.step.Inputs, r.step.Spent()
	width := float64(maxRuns)
	for _, b := range [][2]float64{
		{float64(in.MaxTurns), float64(spent.Turns)},
		{float64(in.MaxTokens), float64(spent.Usage.TotalTokens)},
		{in.MaxCostUSD, spent.Usage.Cost()},
	} {
		switch limit, used := b[0], b[1]; {
		case limit == 0:
		case used == 0:
			return 1
		default:
			generousShare := 4 * used / float64(spent.Runs)
			width = min(width, (limit-used)/generousShare)
		}
	}
	return max(int(width), 1)
}

// read reviews a bundle, in halves if it overflows the model's window.
func (r *reader) read(ctx context.Context, run task.Run, bundle review.Bundle) []reading {
	run.Prompt, run.Schema = r.brief.Review(bundle), review.ReviewSchema
	result, err := r.agent.Run(ctx, run)
	if codeOf(err) == protocol.CodeContextOverflow {
		if first, second, ok := bundle.Split(); ok {
			r.step.Log.Infof("Bundle %s is too large for the model, and is split.", run.Label)
			return append(r.read(ctx, run, first), r.read(ctx, run, second)...)
		}
	}
	var answer review.Answer
	if err == nil {
		answer, err = r.brief.ReadAnswer(result.Object, bundle, r.head.read)
	}
	if err != nil {
		r.step.Log.Infof("Bundle %s was not reviewed: %v", run.Label, err)
	} else if r.step.Inputs.Review.Verify {
		r.verify(ctx, run, bundle, r.brief.Doubtful(answer.Findings))
	}
	return []reading{{bundle.Paths(), answer, err}}
}

// verify marks the findings that a second run refutes.
func (r *reader) verify(ctx context.Context, run task.Run, bundle review.Bundle, findings []review.Finding) {
	if len(findings) == 0 {
		return
	}
	label := run.Label
	run.Label, run.Prompt, run.Schema = label+" verify", r.brief.Verify(bundle, findings), review.VerifySchema
	result, err := r.agent.Run(ctx, run)
	if err == nil {
		err = r.brief.ReadVerdicts(result.Object, findings)
	}
	if err != nil {
		r.step.Log.Warnf("The findings of bundle %s stand unverified: %v", label, err)
	}
}

// health notices when starting more runs is pointless.
type health struct {
	failuresInARow int
	fatal          error
}

func (h *health) note(readings []reading) {
	for _, r := range readings {
		if r.err == nil {
			h.failuresInARow = 0
			continue
		}
		h.failuresInARow++
		if _, fatal := explain(r.err); fatal || h.failuresInARow >= maxFailuresInARow {
			h.fatal = cmp.Or(h.fatal, r.err)
		}
	}
}

// explain says why a run failed, and whether the next would too. The words are
// our own, because they are posted; a provider's are for the log.
func explain(err error) (reason string, fatal bool) {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return "the step ran out of time", true
	case errors.Is(err, task.ErrBudgetSpent):
		return "the step ran out of budget or time", true
	}
	switch codeOf(err) {
	case protocol.CodeCancelled:
		return "the step was cancelled", true
	case protocol.CodeProviderAuth:
		return "the provider refused the key", true
	case protocol.CodeProviderQuota:
		return "the provider's quota is spent", true
	case protocol.CodeUsageInvalid, protocol.CodeConfigInvalid:
		return "the step's settings are invalid", true
	case protocol.CodeProviderUnavailable:
		return "the provider was unavailable", false
	case protocol.CodeContextOverflow:
		return "too large for the model's window", false
	case protocol.CodeIncomplete:
		return "its run ended without an answer, or ran out of budget", false
	default:
		return "its run failed", false
	}
}

func codeOf(err error) protocol.Code {
	if err == nil {
		return ""
	}
	return protocol.AsError(err).Code
}

// enter enters readings in result. A file that was read in parts is reviewed
// only if all of them were.
func enter(readings []reading, result *review.Result) (failure error) {
	var answers []review.Answer
	for _, r := range readings {
		if r.err == nil {
			answers = append(answers, r.answer)
			for _, path := range r.paths {
				result.Files.Set(path, review.Reviewed, "")
			}
		}
	}
	result.Add(answers...)
	for _, r := range readings {
		if r.err != nil {
			result.Failures++
			failure = cmp.Or(failure, r.err)
			reason, _ := explain(r.err)
			for _, path := range r.paths {
				result.Files.Set(path, review.Unreviewed, reason)
			}
		}
	}
	return failure
}
