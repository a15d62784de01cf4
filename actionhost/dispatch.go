package actionhost

import (
	"context"

	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/reviewer"
	"a3s-action/actionhost/internal/task"
)

// skips says why the event asks nothing of the step's task, or returns "".
func skips(step *task.Step) string {
	if !step.Inputs.Task.Reviews() {
		return ""
	}
	return reviewer.Skips(step)
}

func dispatch(ctx context.Context, step *task.Step) (task.Outcome, error) {
	switch step.Inputs.Task {
	case inputs.TaskAddressComments:
		return task.AddressComments(ctx, step)
	case inputs.TaskReview:
		return reviewer.Review(ctx, step)
	case inputs.TaskPublish:
		return reviewer.Publish(ctx, step)
	default:
		return task.Prompt(ctx, step)
	}
}
