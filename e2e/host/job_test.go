// Package host tests the built a3s-action as a runner would run it, against
// stand-ins for GitHub and the model.
package host

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"a3s-action/internal/fakegithub"
	"a3s-action/internal/fakemodel"
	"a3s-action/internal/fakerunner"
	"a3s-action/internal/rig"
	"a3s-action/runtime/protocol"
)

func TestMain(m *testing.M) {
	if behaviour := os.Getenv(standInVariable); behaviour != "" {
		os.Exit(standIn(behaviour, os.Args[1:]))
	}
	rig.Main(m)
}

type (
	files = map[string]string
	args  = map[string]any
)

// A job is a checkout on a runner, started by a maintainer.
type job struct {
	fakerunner.Job
	t      *testing.T
	github *fakegithub.Server
	model  *fakemodel.Server
	env    []string // comes last, so it may replace any variable
}

// newJob returns a job whose model gives exactly these replies.
func newJob(t *testing.T, checkout files, replies ...fakemodel.Reply) *job {
	t.Helper()
	j := &job{
		Job:    fakerunner.Job{Workspace: rig.Repo(t, checkout), Temp: rig.Tree(t, nil), Actor: "maintainer"},
		t:      t,
		github: fakegithub.Start(fakegithub.Config{APIPath: "/api/v3"}),
		model:  fakemodel.Start(fakemodel.Script(replies...)),
	}
	j.github.SetRole("maintainer", "write")
	t.Cleanup(func() {
		if err := errors.Join(j.model.Close(), j.github.Close()); err != nil {
			t.Error(err)
		}
	})
	return j
}

// plainToken has no well-known shape, so only the host can tell that it is one.
var plainToken = strings.Repeat("4f", 20)

// usePlainToken gives the job plainToken, and returns the input that spares
// GitHub from being asked with it.
func (j *job) usePlainToken() string {
	j.github.Token = plainToken
	return "allowed-actors=maintainer"
}

// prepare returns the step with the given name=value inputs, and its environment.
func (j *job) prepare(with ...string) (fakerunner.Step, []string) {
	j.t.Helper()
	step, err := j.Step(append([]string{"github-token=" + j.github.Token}, with...)...)
	if err != nil {
		j.t.Fatal(err)
	}
	return step, rig.Env(j.t, slices.Concat(j.github.Env(), j.model.Env(), step.Env, j.env)...)
}

func (j *job) run(with ...string) ended {
	j.t.Helper()
	step, env := j.prepare(with...)
	return j.collect(step, rig.Run(j.t, rig.Cmd{Path: rig.Binary(j.t, "a3s-action"), Dir: j.Workspace, Env: env}))
}

func (j *job) collect(step fakerunner.Step, result rig.Result) ended {
	j.t.Helper()
	outputs, err := step.Outputs()
	summary, summaryErr := step.Summary()
	if err := errors.Join(err, summaryErr); err != nil {
		j.t.Fatal(err)
	}
	// The one place where the token belongs is the command that masks it.
	log := strings.Replace(result.Stdout+result.Stderr, "::add-mask::"+j.github.Token+"\n", "", 1)
	return ended{t: j.t, exit: result.Exit, log: log, outputs: outputs, summary: summary}
}

// sent returns the bodies of all requests to the model.
func (j *job) sent() string {
	var all strings.Builder
	for _, request := range j.model.Requests() {
		all.Write(request.Body)
	}
	return all.String()
}

// An ended step is what it left for the runner.
type ended struct {
	t            *testing.T
	exit         int
	log, summary string
	outputs      map[string]string
}

// expect checks how the step ended, and that its log has each of the phrases.
func (e ended) expect(exit int, outcome string, phrases ...string) ended {
	e.t.Helper()
	if e.exit != exit || e.outputs["outcome"] != outcome {
		e.t.Fatalf("exit %d and outcome %q, want %d and %q\n%s", e.exit, e.outputs["outcome"], exit, outcome, e.log)
	}
	holds(e.t, "the log", e.log, phrases...)
	if doc := e.result(); doc.OK != (exit == 0) || !doc.OK && doc.Error.Suggestion == "" {
		e.t.Errorf("result-file disagrees with exit %d, or names no fix: %s", exit, e.file("result-file"))
	}
	return e
}

func (e ended) expectOutputs(want map[string]string) {
	e.t.Helper()
	for name, value := range want {
		if got, set := e.outputs[name]; !set || got != value {
			e.t.Errorf("%s = %.200q, want %.200q", name, got, value)
		}
	}
}

func (e ended) file(output string) string {
	e.t.Helper()
	return rig.Read(e.t, e.outputs[output])
}

func (e ended) result() (doc protocol.Document[protocol.Result]) {
	e.t.Helper()
	if err := json.Unmarshal([]byte(e.file("result-file")), &doc); err != nil {
		e.t.Fatal(err)
	}
	return doc
}

// everything returns all that the step wrote for others to read.
func (e ended) everything() string {
	all := []string{e.log, e.summary}
	for name, value := range e.outputs {
		if all = append(all, value); strings.HasSuffix(name, "-file") && value != "" {
			all = append(all, e.file(name))
		}
	}
	return strings.Join(all, "\n")
}

func holds(t *testing.T, what, s string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s, phrase) {
			t.Errorf("%s lacks %q:\n%.4000s", what, phrase, s)
		}
	}
}

func lacks(t *testing.T, what, s string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(s, phrase) {
			t.Errorf("%s has %q:\n%.4000s", what, phrase, s)
		}
	}
}

func link(t *testing.T, target string, name ...string) {
	t.Helper()
	if err := os.Symlink(target, filepath.Join(name...)); err != nil {
		t.Fatal(err)
	}
}
