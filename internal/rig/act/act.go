// Package act runs a workflow under the real act, on this machine and offline.
package act

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"a3s-action/internal/fakegithub"
	"a3s-action/internal/rig"
)

// A Workflow is one run of a workflow file. Its jobs run on ubuntu-latest.
type Workflow struct {
	File     string
	Checkout string // the folder that actions/checkout copies
	GitHub   *fakegithub.Server
	Actor    string
	Event    string // its name
	Payload  []byte // optional

	Env     []string // NAME=value, for every step
	Secrets []string // NAME=value, beside GITHUB_TOKEN
	// Actions maps each owner/name@ref that the workflow uses to a folder. Act
	// would fetch any other, even one whose step is skipped.
	Actions map[string]string
	// Runner is added to act's own environment, which its steps inherit. It may
	// replace PATH.
	Runner []string
}

// Run runs w. The result's Stdout is the log of its jobs.
func Run(t testing.TB, w Workflow) rig.Result {
	t.Helper()
	program, err := exec.LookPath("act")
	if err != nil {
		t.Fatalf("%v: run this test by its script in .ci/rigs", err)
	}
	args := []string{
		w.Event, "--workflows", w.File, "--actor", w.Actor,
		"--platform", "ubuntu-latest=-self-hosted", "--container-daemon-socket", "-",
		"--no-cache-server", "--action-offline-mode",
		"--secret", "GITHUB_TOKEN=" + w.GitHub.Token,
	}
	if w.Payload != nil {
		args = append(args, "--eventpath", filepath.Join(rig.Tree(t, map[string]string{"event.json": string(w.Payload)}), "event.json"))
	}
	for _, variable := range append(w.GitHub.Env(), w.Env...) {
		if !strings.HasPrefix(variable, "GITHUB_TOKEN=") { // a step gets it only by asking
			args = append(args, "--env", variable)
		}
	}
	for _, secret := range w.Secrets {
		args = append(args, "--secret", secret)
	}
	for name, dir := range w.Actions {
		args = append(args, "--local-repository", name+"="+dir)
	}
	env := rig.Env(t, append(append(goSettings(t), "ACT_DISABLE_VERSION_CHECK=1"), w.Runner...)...)
	return rig.Run(t, rig.Cmd{Path: program, Args: args, Dir: w.Checkout, Env: env})
}

// goSettings lets a step build from this machine's caches, and from nothing else.
func goSettings(t testing.TB) []string {
	t.Helper()
	out, err := exec.Command("go", "env", "GOCACHE", "GOMODCACHE").Output()
	if err != nil {
		t.Fatalf("go env: %v", err)
	}
	build, modules, _ := strings.Cut(strings.TrimSpace(string(out)), "\n")
	return []string{"GOCACHE=" + build, "GOMODCACHE=" + modules, "GOPROXY=off"}
}

// Source returns a new repository with the files of this checkout, committed
// or not, and with extra: a place where "uses: ./" is the action.
func Source(t testing.TB, extra map[string]string) string {
	t.Helper()
	root, dir := rig.Root(t), rig.Tree(t, extra)
	listed := rig.Git(t, root, "-c", "safe.directory=*", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
	for name := range strings.FieldsFuncSeq(listed, func(r rune) bool { return r == 0 }) {
		if info, err := os.Stat(filepath.Join(root, name)); err == nil && info.Mode().IsRegular() {
			rig.Write(t, dir, map[string]string{name: rig.Read(t, root, name)})
		}
	}
	rig.Git(t, dir, "init", "-q", "-b", "main")
	rig.Git(t, dir, "add", "-A")
	rig.Git(t, dir, "commit", "-q", "-m", "Start")
	return dir
}
