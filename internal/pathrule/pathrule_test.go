package pathrule_test

import (
	"strings"
	"testing"

	"a3s-action/internal/pathrule"
)

func TestRules(t *testing.T) {
	for _, kind := range []struct {
		unreadable, protected bool
		paths                 []string
	}{
		{true, true, []string{
			".git", ".git/config", "vendor/lib/.git/HEAD", ".GIT/config", ".git./config", ".git . /config",
			".git::$INDEX_ALLOCATION/config", ".g\u200cit/config", "\ufeff.git/config", `a\.git\config`,
			".env", "app/.env.production", ".envrc", ".ENV.local", ".env.example.bak", ".env:stream",
			".npmrc", ".netrc", "_netrc", ".pypirc", "deploy/id_rsa", "id_ed25519", "tls/server.key", "privkey.pem", "app.p12",
			"gha-creds-0123abcd.json", "gha-kubeconfig-12", ".aws/credentials", ".azure/msal_token_cache.json",
			".config/gcloud/credentials.db", ".docker/config.json", ".a3s/config.acl", ".\u017f\u017fh/config", ".ßh/config",
		}},
		{false, true, []string{
			".gitmodules", ".a3s/skills/a/SKILL.md", ".agents/x", ".codex/x", "sub/.Claude/settings.json", ".vscode/tasks.json", ".idea/x",
			".github/workflows/ci.yml", ".GitHub./Workflows /ci.yml", ".github/actions/a/action.yml", ".github/wor\u212a\ufb02ows/ci.yml",
			".github/./workflows/ci.yml", ".husky/pre-commit", ".githooks/pre-push", "home/.bashrc", ".zshenv", ".mcp.json", ".cursor/mcp.json",
		}},
		{false, false, []string{
			".", "main.go", ".gitignore", ".gitattributes", ".github/CODEOWNERS", "docs/workflows/ci.md", "src/actions/a.ts", "src/hooks/use.ts",
			".env.example", ".env.local.sample", ".env-template", "env.go", "go.env", "id_rsa.pub", "ca.pem", "keys.go", "config.json",
			"credentials", "backup.txt~", "report~final.md",
		}},
	} {
		for _, path := range kind.paths {
			if got := pathrule.Unreadable(path); got != kind.unreadable {
				t.Errorf("Unreadable(%q) = %v", path, got)
			}
			if got := pathrule.Protected(path); got != kind.protected {
				t.Errorf("Protected(%q) = %v", path, got)
			}
		}
	}
}

func TestShortNamesAreProtected(t *testing.T) {
	for _, path := range []string{"GIT~1/config", "gitmod~1", "GI7EBA~9", "GITHUB~1/WORKFL~1/ci.yml", "MCP~1.JSO"} {
		if !pathrule.Protected(path) {
			t.Errorf("%q is not protected", path)
		}
	}
}

func FuzzRules(f *testing.F) {
	f.Add("src", "config")
	f.Add("a\\b", ".env")
	f.Fuzz(func(t *testing.T, above, below string) {
		if pathrule.Unreadable(above) && !pathrule.Protected(above) {
			t.Errorf("%q is unreadable, but can be written", above)
		}
		if path := strings.Join([]string{above, ".Git.", below}, "/"); !pathrule.Unreadable(path) {
			t.Errorf("%q can be read", path)
		}
	})
}
