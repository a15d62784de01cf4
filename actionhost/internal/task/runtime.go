package task

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"a3s-action/actionhost/internal/launch"
	"a3s-action/installer"
)

// runtime returns the runtime that the inputs name.
func (s *Step) runtime(ctx context.Context, suspect bool) (*launch.Runtime, error) {
	sessions, err := s.sessionDir()
	if err != nil {
		return nil, err
	}
	environ := append(slices.Clone(s.Environ), "A3S_STATE_DIR="+sessions) // the last one counts

	var path string
	switch in := s.Inputs.Runtime; {
	case in.Path != "":
		path, err = s.preinstalled(in.Path, suspect)
	case in.Version != "":
		path, err = s.install(ctx)
	default:
		return launch.BuiltIn(environ)
	}
	if err != nil {
		return nil, err
	}
	return launch.Probe(ctx, path, environ)
}

// sessionDir returns the runtime's state folder. The runtime keeps it out of
// working-directory, but all of the workspace may be a pull request's, or be
// committed by a later step.
func (s *Step) sessionDir() (string, error) {
	name := s.Inputs.SessionDir
	if name == "" {
		return filepath.Join(s.Temp, "state"), nil
	}
	dir, err := resolve(s.Path(name))
	if err == nil && s.touchesWorkspace(name, dir) {
		err = errors.New("sessions are never kept in the workspace")
	}
	if err != nil {
		return "", invalid("session-dir %q: %v", name, err).Suggest("Name a folder outside it, such as %s.", filepath.Join(s.Job.Temp, "sessions"))
	}
	return dir, nil
}

// touchesWorkspace reports whether a path is in the workspace, as it is named
// or as it resolves.
func (s *Step) touchesWorkspace(name, resolved string) bool {
	_, named := s.asNamed(name)
	_, inside := below(s.Workspace, resolved)
	return named || inside
}

// preinstalled finds a3s-path: a path, or a bare name on the search path.
func (s *Step) preinstalled(name string, suspect bool) (string, error) {
	path := s.Path(name)
	if !strings.ContainsAny(name, `/\`) && (suspect || !exists(path)) {
		if found, err := exec.LookPath(name); err == nil {
			path = found
		}
	}
	resolved, err := resolve(path)
	if suspect && s.touchesWorkspace(path, resolved) {
		return "", invalid("a3s-path %q is in the workspace, which this step does not trust", name).
			Suggest("Install the runtime outside the workspace, or remove a3s-path to get the built-in one.")
	}
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if err != nil {
		return "", invalid("a3s-path cannot be run: %v", err).
			Suggest("Name an executable file, or remove a3s-path to get the built-in runtime.")
	}
	return path, nil
}

// install installs the release that a3s-version names, and returns its path.
func (s *Step) install(ctx context.Context) (string, error) {
	in := s.Inputs.Runtime
	repository := cmp.Or(in.Repository, s.Job.ActionRepository)
	if repository == "" {
		return "", invalid("a3s-version is set, and nothing says whose release that is").Suggest("Set a3s-repository to owner/name.")
	}
	installed, err := installer.Install(ctx, installer.Request{
		Repository: repository,
		Version:    in.Version,
		SHA256:     in.SHA256,
		APIURL:     s.Job.APIURL,
		Token:      s.Inputs.Token,
		Client:     &http.Client{},
		CacheDir:   filepath.Join(cmp.Or(s.Job.ToolCache, s.Temp), "a3s"),
		Dir:        s.Temp,
	})
	if err != nil {
		return "", err
	}
	from := repository
	if installed.Cached {
		from = "the tool cache"
	}
	s.Log.Infof("Installed a3s %s from %s.", installed.Version, from)
	return installed.Path, nil
}
