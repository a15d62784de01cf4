package task

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/source"
	"a3s-action/internal/schema"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

const (
	maxConfigBytes = 1 << 20
	shortenPrompt  = "Shorten the prompt, and hand over logs and other large texts as context-files."
)

// trusted is the place that a step's settings come from.
type trusted struct {
	workspace string
	root      string         // of the checkout
	commit    *source.Commit // nil when it is the checkout
	ref       string         // names commit
	suspect   bool           // a stranger may have written the workspace
}

// trust applies trusted-ref.
func (s *Step) trust(ctx context.Context, pr *forge.PullRequest, root string) trusted {
	t := trusted{workspace: s.Workspace, root: root}
	t.ref = source.TrustedRef(string(s.Inputs.TrustedRef), s.Event, pr)
	t.suspect = t.ref != ""
	if !t.suspect && s.Inputs.TrustedRef == inputs.TrustAuto && s.PullRequestNumber() != 0 && s.lacksSettings(ctx) {
		t.ref = source.TrustedRef(string(inputs.TrustBase), s.Event, pr)
	}
	if t.ref != "" {
		t.commit = s.Source.At(t.ref)
		s.Log.Infof("Settings and instructions come from %s, not from the workspace.", t.ref)
	}
	return t
}

// lacksSettings reports whether the step needs files of the repository, and has
// no checkout to take them from.
func (s *Step) lacksSettings(ctx context.Context) bool {
	in := s.Inputs
	named := slices.DeleteFunc([]string{in.PromptFile, in.Config, schemaFile(in)}, func(name string) bool { return name == "" })
	if slices.ContainsFunc(named, func(name string) bool { return exists(s.Path(name)) }) {
		return false
	}
	return (len(named) > 0 || in.Task.Reviews() || in.EventContext) && !s.Source.HasCheckout(ctx)
}

// repositoryPath names a path of the workspace as a commit does.
func (t trusted) repositoryPath(path string) string {
	name, inside := below(t.root, path)
	if !inside { // beside the checkout that is worked on, in another of the same repository
		name, _ = below(t.workspace, path)
	}
	return name
}

// ReadTrusted reads a file, named from the repository's root, from the place
// that trusted-ref names. A missing one gives [fs.ErrNotExist].
func (a *Agent) ReadTrusted(ctx context.Context, name string) ([]byte, error) {
	if a.trusted.commit != nil {
		return a.trusted.commit.ReadFile(ctx, name)
	}
	path, err := confine("the file", name, filepath.Join(a.trusted.root, filepath.FromSlash(name)), a.trusted.root)
	if err != nil {
		return nil, err
	}
	return readRegular(path, protocol.MaxPromptBytes)
}

func readRegular(path string, limit int64) ([]byte, error) {
	file, err := openRegular(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return text.ReadLimited(file, limit)
}

// readSettings reads all that the user wrote to steer the agent.
func (a *Agent) readSettings(ctx context.Context) (err error) {
	in := a.step.Inputs
	if a.Prompt = strings.ReplaceAll(in.Prompt, "\r\n", "\n"); in.PromptFile != "" {
		if a.Prompt, err = a.readSetting(ctx, "prompt-file", in.PromptFile, protocol.MaxPromptBytes); err != nil {
			return err
		}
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
	if _, explained := errors.AsType[*protocol.Error](err); explained && !errors.Is(err, fs.ErrNotExist) || ctx.Err() != nil {
		return "", cmp.Or(err, ctx.Err())
	}
	var content string
	if err == nil {
		content, err = text.Read(bytes.NewReader(data), limit)
	}
	switch {
	case errors.Is(err, fs.ErrNotExist) && a.trusted.commit != nil:
		return "", invalid("%s %q is not in %s, which this step trusts", input, name, a.trusted.ref).
			Suggest("Merge the file first. If no stranger can write the workspace, check it out and set trusted-ref to checkout.")
	case errors.Is(err, fs.ErrNotExist):
		return "", invalid("%s %q does not exist", input, name).
			Suggest("Check out the repository first, and name the file from the workspace's root.")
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

// refuseLink refuses a path of a suspect workspace that resolved to another:
// whoever made the link would choose what the model is given.
func (a *Agent) refuseLink(input, name, resolved string) error {
	if path, inside := a.step.asNamed(name); a.trusted.suspect && inside && path != resolved {
		return invalid("%s %q is reached through a link, in a workspace that is not trusted", input, name).
			Suggest("Name the path that the link leads to.")
	}
	return nil
}
