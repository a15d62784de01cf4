package launch

import (
	"strings"

	"a3s-action/runtime/protocol"
)

// inTermsOfInputs rewords the runtime's advice for a workflow's author, who can
// set the step's inputs, but none of the runtime's flags.
func inTermsOfInputs(failure *protocol.Error) *protocol.Error {
	failure.Suggestion = strings.NewReplacer(
		"--tool-policy ", "permissions: ",
		"--sandbox ", "sandbox: ",
		"--model", "the model input",
		"--config", "the config input",
		"--resume", "resume, which needs session-dir",
		"--effort", "effort",
		"--max-", "max-",
		"A3S_STATE_DIR", "session-dir",
	).Replace(failure.Suggestion)
	return failure
}
