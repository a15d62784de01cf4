package source

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"a3s-action/internal/text"
)

// A git is a way to run git: in which folder, and with which settings.
type git struct {
	dir   string
	env   []string
	flags []string
	limit int // of its output
}

// usersGit works on the user's own repository, whose config can name programs
// to run. So it is only for commands that read refs and list names, which leave
// the monitor and a partial clone's fetch to be turned off. It sees the user's
// global config, for the files that they ignore everywhere.
func usersGit(dir string, environ []string, limit int) git {
	return git{
		dir: dir,
		env: append(gitEnv(environ, "HOME", "USERPROFILE", "XDG_CONFIG_HOME"),
			"GIT_NO_LAZY_FETCH=1", "GIT_ALLOW_PROTOCOL=none", "GIT_NO_REPLACE_OBJECTS=1"),
		flags: []string{
			"-c", "safe.directory=*", // in a container, the checkout is another user's
			"-c", "safe.bareRepository=explicit",
			"-c", "core.fsmonitor=",
			"-c", "core.untrackedCache=false",
		},
		limit: limit,
	}
}

// privateGit works on the user's files through a git folder of our own, so
// there is no config but ours, no hook, and no filter or driver that an
// attribute could name. Whatever it writes lands in that folder.
func privateGit(dir, gitDir string, environ []string, limit int) git {
	return git{
		dir:   dir,
		env:   append(gitEnv(environ), "GIT_DIR="+gitDir, "GIT_WORK_TREE="+dir, "HOME="+gitDir, "GIT_ATTR_NOSYSTEM=1"),
		limit: limit,
	}
}

func gitEnv(environ []string, keep ...string) []string {
	keep = append(keep, "PATH", "SYSTEMROOT")
	env := slices.DeleteFunc(slices.Clone(environ), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return !slices.Contains(keep, strings.ToUpper(name))
	})
	return append(env, "GIT_CONFIG_NOSYSTEM=1", "GIT_OPTIONAL_LOCKS=0", "GIT_TERMINAL_PROMPT=0", "LC_ALL=C")
}

func (g git) command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "git", slices.Concat(g.flags, args)...)
	cmd.Dir, cmd.Env = g.dir, g.env
	return cmd
}

// run returns what git printed, without the last newline.
func (g git) run(ctx context.Context, args ...string) (string, error) {
	out, err := g.pipe(ctx, "", args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

func (g git) pipe(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := g.command(ctx, args...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(stdin), &stderr
	stdout, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	out, readErr := text.ReadLimited(stdout, int64(g.limit))
	if readErr != nil {
		_ = cmd.Process.Kill() // Wait reports it
	}
	switch err := cmd.Wait(); {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case readErr != nil:
		return nil, fmt.Errorf("the output of git %s is %w", args[0], readErr)
	case err != nil && stderr.Len() > 0:
		return nil, errors.New(text.OneLine(strings.TrimSpace(stderr.String()), 500))
	default:
		return out, err
	}
}

// records splits what git prints under -z.
func records(out string) []string {
	return strings.FieldsFunc(out, func(r rune) bool { return r == 0 })
}
