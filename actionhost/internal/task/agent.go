package task

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/launch"
	"a3s-action/internal/schema"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
)

// An Agent is the step's runtime, with settings that the pull request under
// work cannot have chosen. It is safe for concurrent use.
type Agent struct {
	// Prompt is the user's prompt. It is empty only where it is optional.
	Prompt string
	// Subdir is working-directory, named from the repository's root with
	// slashes: "." for the root itself.
	Subdir string

	step    *Step
	runtime *launch.Runtime
	trusted trusted
	dir     string          // working-directory in the workspace, which may lack it
	options []launch.Option // of every run

	schema       []byte // output-schema
	config       string // a path, or ""
	instructions string // the folder of AGENTS.md, skills and an unnamed config
}

// Agent prepares the runtime, and reads the prompt and the other settings from
// where trusted-ref says. Pr is the pull request under work, or nil.
func (s *Step) Agent(ctx context.Context, pr *forge.PullRequest) (*Agent, error) {
	dir, root, err := s.workingDirectory()
	if err != nil {
		return nil, err
	}
	a := &Agent{step: s, dir: dir, options: s.options()}
	a.trusted = s.trust(ctx, pr, root)
	a.Subdir = a.trusted.repositoryPath(dir)
	if err := a.refuseLink("working-directory", s.Inputs.WorkingDirectory, dir); err != nil {
		return nil, err
	}
	if err := a.readSettings(ctx); err != nil {
		return nil, err
	}
	if a.runtime, err = s.runtime(ctx, a.trusted.suspect); err != nil {
		return nil, err
	}
	if err := a.runtime.Check(a.needs()...); err != nil {
		return nil, err
	}
	files, err := a.contextFiles()
	a.options = append(a.options, files...)
	return a, err
}

// options returns the flags that the inputs ask of every run.
func (s *Step) options() []launch.Option {
	in := s.Inputs
	var options []launch.Option
	for _, input := range [][2]string{{"model", in.Model}, {"effort", in.Effort}, {"resume", in.Resume}} {
		if input[1] != "" {
			options = append(options, option(input[0], input[1]))
		}
	}
	for _, glob := range in.WritablePaths {
		options = append(options, launch.Option{Flag: "--writable", Value: glob, For: "writable-paths"})
	}
	return options
}

// option returns the flag that has its input's name.
func option(input, value string) launch.Option {
	return launch.Option{Flag: "--" + input, Value: value, For: input}
}

// needs lists the flags that the step will use, so that a runtime that lacks
// one is refused before any work is done.
func (a *Agent) needs() []launch.Option {
	in := a.step.Inputs
	needs := slices.Concat(a.options, limitOf(in).options())
	if in.Task.Reviews() {
		needs = append(needs, launch.Option{Flag: "--output-schema", For: "a review"})
	}
	if in.Sandbox == "required" {
		needs = append(needs, option("sandbox", in.Sandbox))
	}
	if len(in.ContextFiles) > 0 {
		needs = append(needs, launch.Option{Flag: "--context-file", For: "context-files"})
	}
	return needs
}

// Doctor asks the runtime which model a run would use, and its limits.
func (a *Agent) Doctor(ctx context.Context) (protocol.Diagnosis, error) {
	return a.runtime.Doctor(ctx, a.instructions, a.config, a.step.Inputs.Model)
}

// A Run is one run of the runtime, under the step's permissions.
type Run struct {
	Label  string // tells its lines in the log from those of other runs
	Prompt string
	// Dir is the folder that the tools see; working-directory when empty.
	Dir string
	// Schema, if set, is the JSON Schema of the Result's Object.
	Schema       []byte
	ContextFiles []string // paths, beside the user's context-files
	// Sharers is how many runs, this one included, should be able to go side
	// by side on what is left of the budget. A run takes one such share, and
	// returns what it does not use.
	Sharers int

	patchFile string
}

// Run runs the runtime. With an error it returns what the run had done; the
// error is a [protocol.Error], that of ctx, or [ErrBudgetSpent].
func (a *Agent) Run(ctx context.Context, run Run) (protocol.Result, error) {
	s := a.step
	request, err := a.request(run)
	if err != nil {
		return protocol.Result{}, err
	}
	validate, err := validator(run.Schema)
	if err != nil {
		return protocol.Result{}, err
	}
	share, err := s.ledger.reserve(ctx, limitOf(s.Inputs), run.Sharers)
	if err != nil {
		return protocol.Result{}, err
	}
	request.Options = append(request.Options, share.options()...)
	progress := newProgress(s, run.Label)
	result, err := a.runtime.Exec(ctx, request, progress.show)
	s.ledger.settle(share, result, progress.tools)
	if err == nil {
		err = validate(result.Object)
	}
	if err != nil {
		result.Object = nil
	}
	return result, err
}

func (a *Agent) request(run Run) (launch.Request, error) {
	in := a.step.Inputs
	// The runtime takes only text, and a quoted diff can hold any bytes.
	prompt := strings.ReplaceAll(strings.ToValidUTF8(run.Prompt, "\uFFFD"), "\x00", "\uFFFD")
	request := launch.Request{
		Prompt:  a.step.Redactor.String(prompt), // the runtime can't: it never learns the token
		Dir:     cmp.Or(run.Dir, a.dir),
		Config:  a.config,
		Policy:  in.Permissions,
		Options: slices.Clone(a.options),
	}
	if len(request.Prompt) > protocol.MaxPromptBytes {
		return request, invalid("the prompt is larger than %s", text.Size(protocol.MaxPromptBytes)).Suggest(shortenPrompt)
	}
	if !isDir(request.Dir) {
		return request, invalid("working-directory %q is not a folder", in.WorkingDirectory).
			Suggest("Check out the repository first, or name a folder that it has.")
	}
	add := func(flag, value, reason string) {
		request.Options = append(request.Options, launch.Option{Flag: flag, Value: value, For: reason})
	}
	if request.Dir != a.instructions {
		add("--instructions-dir", a.instructions, "instructions from the trusted ref")
	}
	if in.Sandbox != "auto" && a.runtime.Advertises("--sandbox") { // one without the flag is always off
		add("--sandbox", in.Sandbox, "sandbox")
	}
	for _, path := range run.ContextFiles {
		add("--context-file", path, "event-context")
	}
	if run.patchFile != "" {
		add("--patch-file", run.patchFile, "patch-file")
	}
	if run.Schema != nil {
		path, err := a.step.TempFile("schema.json", run.Schema)
		if err != nil {
			return request, err
		}
		add("--output-schema", path, "output-schema")
	}
	return request, nil
}

// TempFile writes a file of the given name in a folder of its own under
// [Step.Temp], and returns its path.
func (s *Step) TempFile(name string, content []byte) (string, error) {
	dir, err := os.MkdirTemp(s.Temp, "")
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, name)
	return path, os.WriteFile(path, content, 0o600)
}

// validator returns the check of a run's object. The runtime has made the same
// one, but later steps rely on ours, whichever runtime ran.
func validator(source []byte) (func(object []byte) error, error) {
	if source == nil {
		return func([]byte) error { return nil }, nil
	}
	compiled, err := schema.Compile(source)
	if err != nil {
		return nil, invalid("output-schema: %v", err).Suggest("Set output-schema to a JSON Schema, or to a file that holds one.")
	}
	return func(object []byte) error {
		err := errors.New("there is none")
		if len(object) > 0 {
			err = compiled.Validate(object)
		}
		if err != nil {
			return protocol.Errorf(protocol.CodeFailed, "the runtime's structured output does not fit the schema: %v", err).
				Suggest("Run the job again, with the built-in runtime if another is set.")
		}
		return nil
	}, nil
}
