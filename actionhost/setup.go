package actionhost

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"a3s-action/actionhost/internal/forge"
	"a3s-action/actionhost/internal/inputs"
	"a3s-action/actionhost/internal/launch"
	"a3s-action/actionhost/internal/runner"
	"a3s-action/actionhost/internal/source"
	"a3s-action/actionhost/internal/task"
	"a3s-action/internal/redact"
	"a3s-action/runtime/protocol"
)

// lookupIn is [os.Getenv] over environ.
func lookupIn(environ []string) func(string) string {
	return func(name string) string {
		for _, variable := range slices.Backward(environ) {
			key, value, _ := strings.Cut(variable, "=")
			if key == name || runtime.GOOS == "windows" && strings.EqualFold(key, name) {
				return value
			}
		}
		return ""
	}
}

// open returns a step that can log and report, even beside an error.
func open(in *inputs.Inputs, environ []string, stdout, stderr io.Writer) (*task.Step, error) {
	step := &task.Step{Inputs: in, Job: runner.ReadJob(lookupIn(environ)), Redactor: redact.FromEnv(environ, in.Token)}
	log := stderr // standard output is for the answer
	if step.Job.Actions {
		log = stdout
	}
	step.Log = runner.NewLog(step.Job, log, step.Redactor)
	step.Log.Mask(in.Token)
	if err := launch.HideSelf(); err != nil {
		step.Log.Warnf("This process cannot hide its environment from its children: %v", err)
	}
	var err error
	if step.Outputs, err = runner.OpenOutputs(step.Job, in.Standalone.OutputDir, step.Redactor); err != nil {
		return step, protocol.Errorf(protocol.CodeUsageInvalid, "%v", err).
			Suggest("Point --output-dir, or RUNNER_TEMP, at a folder that this user can write.")
	}
	return step, nil
}

// connect reads the event and makes the client for GitHub, with no request yet.
func connect(step *task.Step) (err error) {
	job, named := &step.Job, step.Inputs.Standalone.Repository
	if job.Actions && named != "" && job.Repository != "" && !strings.EqualFold(named, job.Repository) {
		return protocol.Errorf(protocol.CodeUsageInvalid, "--repository is %s, but the job belongs to %s", named, job.Repository).
			Suggest("Remove --repository: in GitHub Actions the actor is checked against the job's own.")
	}
	job.Repository = cmp.Or(named, job.Repository)
	if step.Event, err = forge.ReadEvent(job.EventName, job.EventPath, job.Repository); err != nil || job.Repository == "" {
		return err
	}
	step.Forge, err = forge.New(forge.Config{
		APIURL:     job.APIURL,
		GraphQLURL: job.GraphQLURL,
		Token:      step.Inputs.Token,
		Repository: job.Repository,
		Logf:       step.Log.Infof,
	})
	return err
}

// authorize checks who asked for the step.
func authorize(ctx context.Context, step *task.Step) error {
	job, in := step.Job, step.Inputs
	switch {
	case job.Actions:
		return forge.Authorize(ctx, step.Forge, in.AllowedActors, cmp.Or(job.Actor, in.Standalone.Actor), job.TriggeringActor)
	case in.Standalone.Actor != "":
		return forge.Authorize(ctx, step.Forge, in.AllowedActors, in.Standalone.Actor, "")
	default:
		step.Log.Infof("No actor check: this is not GitHub Actions, and --repository and --actor are not both given.")
		return nil
	}
}

// prepare gives an authorized step its workspace, its private folder, and the
// environment of its children.
func prepare(step *task.Step, environ []string) (err error) {
	named := cmp.Or(step.Inputs.Standalone.Workspace, step.Job.Workspace, ".")
	if step.Job.Workspace, err = filepath.Abs(named); err == nil {
		step.Workspace, err = filepath.EvalSymlinks(step.Job.Workspace)
	}
	if err != nil {
		return protocol.Errorf(protocol.CodeUsageInvalid, "the workspace cannot be opened: %v", err).
			Suggest("Name a folder with --workspace.")
	}
	if step.Job.Temp, err = filepath.Abs(step.Job.Temp); err == nil { // the runtime starts in another folder
		step.Temp, err = os.MkdirTemp(step.Job.Temp, "a3s-step-")
	}
	if err != nil {
		return fmt.Errorf("creating the step's temporary folder: %w", err)
	}

	var holders []string
	if step.Environ, holders = launch.Scrub(environ, step.Inputs.Token); len(holders) > 0 {
		step.Log.Infof("Withheld from the agent, for holding a credential of the job: %s", strings.Join(holders, ", "))
	}
	root, err := step.CheckoutRoot()
	step.Source = source.New(source.Options{Workspace: root, Temp: step.Temp, Environ: step.Environ, Forge: step.Forge})
	return err
}

// release undoes as much of [prepare] as was done.
func release(step *task.Step) {
	if step.Source != nil {
		step.Source.Close()
	}
	if err := os.RemoveAll(step.Temp); err != nil {
		step.Log.Warnf("The step's temporary folder remains: %v", err)
	}
}
