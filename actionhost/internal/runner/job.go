// Package runner speaks the protocol of a GitHub Actions runner: the job's
// variables, workflow commands, outputs and the step summary. Outside a runner
// it does the plain equivalent.
package runner

import (
	"cmp"
	"errors"
	"os"
	"strings"
)

// containerWorkspace is where a runner mounts the workspace for a container action.
const containerWorkspace = "/github/workspace"

// A Job is what the runner says of the job that a step belongs to.
// Outside a runner, most of it is empty.
type Job struct {
	Actions   bool // this is a runner
	Container bool // the step is a container action: later steps see other paths

	Workspace string
	Temp      string
	ToolCache string

	Repository       string
	ActionRepository string
	Actor            string
	TriggeringActor  string // who re-ran the job
	EventName        string
	EventPath        string

	ServerURL  string
	APIURL     string
	GraphQLURL string

	outputFile  string
	summaryFile string
}

// ReadJob reads the runner's variables.
func ReadJob(getenv func(string) string) Job {
	job := Job{
		Actions:    strings.EqualFold(getenv("GITHUB_ACTIONS"), "true"),
		Container:  getenv("GITHUB_WORKSPACE") == containerWorkspace,
		Workspace:  getenv("GITHUB_WORKSPACE"),
		Temp:       cmp.Or(getenv("RUNNER_TEMP"), os.TempDir()),
		ToolCache:  getenv("RUNNER_TOOL_CACHE"),
		Repository: getenv("GITHUB_REPOSITORY"),
		// A composite action's script gets no GITHUB_ACTION_REPOSITORY; action.yml passes it on.
		ActionRepository: cmp.Or(getenv("A3S_ACTION_REPOSITORY"), getenv("GITHUB_ACTION_REPOSITORY")),
		Actor:            getenv("GITHUB_ACTOR"),
		TriggeringActor:  getenv("GITHUB_TRIGGERING_ACTOR"),
		EventName:        getenv("GITHUB_EVENT_NAME"),
		EventPath:        getenv("GITHUB_EVENT_PATH"),
		ServerURL:        strings.TrimSuffix(cmp.Or(getenv("GITHUB_SERVER_URL"), "https://github.com"), "/"),
		APIURL:           getenv("GITHUB_API_URL"),
		GraphQLURL:       getenv("GITHUB_GRAPHQL_URL"),
		outputFile:       getenv("GITHUB_OUTPUT"),
		summaryFile:      getenv("GITHUB_STEP_SUMMARY"),
	}
	if _, err := os.Stat(job.Temp); job.Container && err != nil {
		job.Temp = os.TempDir() // a runner before 2.329 names its own, and does not mount it
	}
	return job
}

// appendTo adds to one of the runner's command files, if there is one.
func appendTo(path, content string) error {
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
