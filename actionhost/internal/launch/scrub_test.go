package launch

import (
	"encoding/base64"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestScrub(t *testing.T) {
	token, jobToken := "token-"+strings.Repeat("t", 12), "job-"+strings.Repeat("j", 12)
	stay := []string{
		"PATH=/bin", "HOME=/home/ci", "OPENAI_API_KEY=key", "ANTHROPIC_BASE_URL=http://127.0.0.1", "LLM_TOKEN=another",
		"https_proxy=http://127.0.0.1:3128", "NO_PROXY=localhost", "SSL_CERT_FILE=/etc/ca.pem",
		"RUNNER_TRACKING_ID=id", "HIGH_TOKEN_LIMIT=9", "DEBUG=none",
	}
	byName := []string{
		"INPUT_PROMPT=a", "input_github-token=a", "GITHUB_OUTPUT=/a", "github_env=/a", "MY_GITHUB_TOKEN_2=a", "MYGITHUB_TOKEN=a",
		"gh_token=none", "GH_ENTERPRISE_TOKEN=a", "ACTIONS_RUNTIME_TOKEN=a", "ACTIONS_CACHE_URL=a", "ACTIONS_RESULTS_URL=a",
		"ACTIONS_ID_TOKEN_REQUEST_URL=a", "CI_JOB_TOKEN=" + jobToken, "CI_JOB_JWT_V2=a", "CI_REPOSITORY_URL=a",
		"SYSTEM_ACCESSTOKEN=a", "BUILDKITE_AGENT_ACCESS_TOKEN=a", "DRONE_NETRC_PASSWORD=a", "GITEA_TOKEN=a",
	}
	byValue := []string{
		"COPY=" + token, "REMOTE=https://x:" + token + "@example.invalid", "NPM_AUTH=" + jobToken,
		"GIT_CONFIG_VALUE_0=AUTHORIZATION: basic " + base64.StdEncoding.EncodeToString([]byte("x-access-token:"+token)),
	}
	kept, holders := Scrub(slices.Concat(byValue, stay, byName), token)
	if diff := cmp.Diff(stay, kept); diff != "" {
		t.Errorf("kept (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff([]string{"COPY", "REMOTE", "NPM_AUTH", "GIT_CONFIG_VALUE_0"}, holders); diff != "" {
		t.Errorf("holders (-want +got):\n%s", diff)
	}
	if kept, _ := Scrub(byName, ""); kept == nil {
		t.Error("a nil environment would make the child inherit ours")
	}
}

func FuzzScrub(f *testing.F) {
	f.Add("REMOTE", "https://me:", "@host")
	f.Add("input_github-token", "", "")
	f.Fuzz(func(t *testing.T, name, before, after string) {
		const token = "dummy-job-token"
		if kept, _ := Scrub([]string{name + "=" + before + token + after, "HOME=/home"}, token); len(kept) > 0 && kept[0] != "HOME=/home" {
			t.Errorf("kept %q", kept)
		}
	})
}
