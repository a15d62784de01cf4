package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"a3s-action/runtime/internal/approval"
	"a3s-action/runtime/internal/model"
	"a3s-action/runtime/protocol"
)

// askToWrite is how mode default gets a person's consent. With nobody to ask
// it ends the run, since every later write would fare the same.
func (r *run) askToWrite(ctx context.Context, call model.Call) (approved bool, err error) {
	err = approval.ErrNobodyToAsk
	if !r.nonInteractive {
		question := approval.Question{Title: "Make this change?", Subject: r.redactor.String(describeWrite(call))}
		approved, err = approval.Terminal{}.Confirm(ctx, question)
	}
	if errors.Is(err, approval.ErrNobodyToAsk) {
		err = protocol.Errorf(protocol.CodeApprovalRequired, "the model called %s, and there is nobody to approve the change", call.Name).
			Suggest("Let it write unasked with --mode auto, or only read with --mode plan. Add --resume %s to go on.", r.session.ID())
	}
	return approved, err
}

// describeWrite shows all that a call of write, edit or patch would do.
func describeWrite(call model.Call) string {
	var args struct {
		Path    string `json:"file_path"`
		Content string `json:"content"`
		Old     string `json:"old_string"`
		New     string `json:"new_string"`
		All     bool   `json:"replace_all"`
		Diff    string `json:"diff"`
	}
	switch err := json.Unmarshal([]byte(call.Arguments), &args); {
	case err != nil:
		return call.Name + " " + call.Arguments
	case call.Name == "patch":
		return args.Diff
	case call.Name == "write":
		return fmt.Sprintf("write %q\n%s", args.Path, markLines("+", args.Content))
	case args.All:
		return fmt.Sprintf("edit %q, at every match\n%s%s", args.Path, markLines("-", args.Old), markLines("+", args.New))
	default:
		return fmt.Sprintf("edit %q\n%s%s", args.Path, markLines("-", args.Old), markLines("+", args.New))
	}
}

func markLines(mark, s string) string {
	var marked strings.Builder
	for line := range strings.Lines(s) {
		fmt.Fprintln(&marked, mark+strings.TrimSuffix(line, "\n"))
	}
	return marked.String()
}
