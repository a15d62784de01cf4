package cli

import (
	"context"
	"strings"

	"a3s-action/internal/schema"
	"a3s-action/internal/text"
	"a3s-action/runtime/internal/agent"
	"a3s-action/runtime/internal/tools"
	"a3s-action/runtime/protocol"
)

func (r *run) readPrompt(ctx context.Context, args []string) (err error) {
	const ways = "Give one prompt, of UTF-8 text: as an argument, with --prompt-file, or on stdin. Long material belongs in a --context-file."
	var read func() (string, error)
	switch file := r.flags.promptFile; {
	case len(args) > 0 && file != "":
		return usageErrorf("there is both a prompt and a --prompt-file").Suggest(ways)
	case len(args) > 0 && args[0] != "-":
		read = func() (string, error) { return text.Decode([]byte(args[0])) }
	case file != "" && file != "-":
		read = func() (string, error) { return text.ReadFile(file, protocol.MaxPromptBytes) }
	case isTerminal(r.stdin):
		return usageErrorf("there is no prompt").Suggest(ways)
	default:
		read = func() (string, error) { return text.Read(r.stdin, protocol.MaxPromptBytes) }
	}

	r.prompt, err = interruptible(ctx, read)
	switch {
	case ctx.Err() != nil:
		return protocol.Errorf(protocol.CodeCancelled, "the run was cancelled")
	case err != nil:
		return usageErrorf("cannot read the prompt: %v", err).Suggest(ways)
	case strings.TrimSpace(r.prompt) == "":
		return usageErrorf("the prompt is empty").Suggest(ways)
	}
	return nil
}

// interruptible stops waiting for read, which a pipe may block for ever, when
// ctx ends.
func interruptible(ctx context.Context, read func() (string, error)) (string, error) {
	var content string
	done := make(chan error, 1)
	go func() {
		var err error
		content, err = read()
		done <- err
	}()
	select {
	case err := <-done:
		return content, err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

// attachContext makes the context files readable by the tools, and adds them
// to the prompt.
func (r *run) attachContext() error {
	quoted, err := tools.AttachContext(r.workspace, r.flags.contextFiles...)
	if quoted != "" {
		r.prompt += "\n\n" + quoted
	}
	return err
}

func (r *run) readSchema() error {
	if r.flags.schemaFile == "" {
		return nil
	}
	source, err := text.ReadFile(r.flags.schemaFile, schema.MaxBytes)
	if err == nil {
		r.output, err = agent.NewOutput([]byte(source))
	}
	if err != nil {
		return usageErrorf("--output-schema: %v", err).Suggest("Name a file that holds the JSON Schema of an object.")
	}
	return nil
}
