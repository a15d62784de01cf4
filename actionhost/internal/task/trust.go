package task

import (
	"context"
	"path/filepath"
	"slices"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/source"
	"a3s-action/internal/text"
	"a3s-action/runtime/protocol"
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
// that trusted-ref names. A missing one gives [io/fs.ErrNotExist].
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

// refuseLink refuses a path of a suspect workspace that resolved to another:
// whoever made the link would choose what the model is given.
func (a *Agent) refuseLink(input, name, resolved string) error {
	if path, inside := a.step.asNamed(name); a.trusted.suspect && inside && path != resolved {
		return invalid("%s %q is reached through a link, in a workspace that is not trusted", input, name).
			Suggest("Name the path that the link leads to.")
	}
	return nil
}
