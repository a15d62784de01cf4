package task

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"a3s-action/actionhost/internal/inputs"
	"a3s-action/internal/schema"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

const (
	maxConfigBytes = 1 << 20
	shortenPrompt  = "Shorten the prompt, and hand over logs and other large texts as context-files."
)

// readSettings reads all that the user wrote to steer the agent.
func (a *Agent) readSettings(ctx context.Context) (err error) {
	if a.Prompt, err = a.readPrompt(ctx); err != nil {
		return err
	}
	if a.schema, err = a.readSchema(ctx); err != nil {
		return err
	}
	if a.config, err = a.configPath(ctx); err != nil {
		return err
	}
	a.instructions, err = a.instructionsDir(ctx)
	return err
}

// readPrompt trims a file's prompt as the input is trimmed, so that an editor's
// last newline makes no other prompt.
func (a *Agent) readPrompt(ctx context.Context) (string, error) {
	in := a.step.Inputs
	if in.PromptFile != "" {
		prompt, err := a.readSetting(ctx, "prompt-file", in.PromptFile, protocol.MaxPromptBytes)
		return strings.TrimSpace(prompt), err
	}
	prompt, err := text.Decode([]byte(in.Prompt))
	if err != nil {
		return "", invalid("prompt is not UTF-8 text").Suggest("Set the shell's encoding to UTF-8, or use prompt-file.")
	}
	return prompt, nil
}

// schemaFile returns output-schema if it names a file.
func schemaFile(in *inputs.Inputs) string {
	if strings.HasPrefix(in.OutputSchema, "{") {
		return ""
	}
	return in.OutputSchema
}

func (a *Agent) readSchema(ctx context.Context) ([]byte, error) {
	in := a.step.Inputs
	switch {
	case in.OutputSchema == "":
		return nil, nil
	case schemaFile(in) == "":
		return []byte(in.OutputSchema), nil
	}
	content, err := a.readSetting(ctx, "output-schema", in.OutputSchema, schema.MaxBytes)
	return []byte(content), err
}

func (a *Agent) configPath(ctx context.Context) (string, error) {
	name := a.step.Inputs.Config
	if name == "" {
		return "", nil
	}
	content, err := a.readSetting(ctx, "config", name, maxConfigBytes)
	if err != nil {
		return "", err
	}
	if a.trusted.commit == nil {
		return a.step.inWorkspace("config", name)
	}
	return a.step.TempFile(filepath.Base(name), []byte(content))
}

func (a *Agent) instructionsDir(ctx context.Context) (string, error) {
	if a.trusted.commit == nil {
		if isDir(a.dir) {
			return a.dir, nil
		}
		return os.MkdirTemp(a.step.Temp, "no-instructions-")
	}
	root, err := a.trusted.commit.Instructions(ctx, a.Subdir)
	if err != nil {
		return "", fmt.Errorf("reading the instructions of %s: %w", a.trusted.ref, err)
	}
	dir := filepath.Join(root, filepath.FromSlash(a.Subdir))
	return dir, os.MkdirAll(dir, 0o700)
}

// readSetting returns the text of the file that an input names.
func (a *Agent) readSetting(ctx context.Context, input, name string, limit int64) (string, error) {
	data, err := a.settingBytes(ctx, input, name, limit)
	var content string
	if err == nil {
		content, err = text.Read(bytes.NewReader(data), limit)
	}
	_, explained := errors.AsType[*protocol.Error](err)
	switch {
	case errors.Is(err, fs.ErrNotExist) && a.trusted.commit != nil:
		return "", invalid("%s %q is not in %s, which this step trusts", input, name, a.trusted.ref).
			Suggest("Merge the file first. If no stranger can write the workspace, check it out and set trusted-ref to checkout.")
	case errors.Is(err, fs.ErrNotExist):
		return "", invalid("%s %q does not exist", input, name).
			Suggest("Check out the repository first, and name the file from the workspace's root.")
	case explained:
		return "", err
	case errors.Is(err, text.ErrTooLarge) && input == "prompt-file":
		return "", invalid("%s %q is %v", input, name, err).Suggest(shortenPrompt)
	case err != nil:
		return "", invalid("%s %q: %v", input, name, err).Suggest("Name a UTF-8 text file of at most %s.", text.Size(limit))
	case strings.TrimSpace(content) == "" && input != "config":
		return "", invalid("%s %q is empty", input, name).Suggest("Fill the file in, or name another.")
	}
	return content, nil
}

func (a *Agent) settingBytes(ctx context.Context, input, name string, limit int64) ([]byte, error) {
	if a.trusted.commit == nil {
		path, err := a.step.inWorkspace(input, name)
		if err != nil {
			return nil, err
		}
		return readRegular(path, limit)
	}
	// No link of the workspace is followed: it could pick another of the commit's files.
	path, inside := a.step.asNamed(name)
	if !inside {
		return nil, outside(input, name, a.step.Workspace)
	}
	return a.trusted.commit.ReadFile(ctx, a.trusted.repositoryPath(path))
}
