package workspace

import (
	"os"
	"path/filepath"
	"strings"

	"a3s-action/internal/text"
	"a3s-action/runtime/internal/ignore"
)

// maxGitFileBytes bounds an ignore file or git's config. A larger one is skipped.
const maxGitFileBytes = 4 << 20

// A repository is what matters of the git repository round the workspace. The
// zero value stands for none.
type repository struct {
	prefix   string       // the workspace's path from the root: empty, or ending in a slash
	rules    ignore.Rules // from info/exclude and the folders above the workspace
	gitDir   string       // git's own folder, if it is in the workspace under another name than .git
	hookDirs []string     // absolute
}

func findRepository(dir string) repository {
	top := dir
	for !exists(filepath.Join(top, ".git")) {
		parent := filepath.Dir(top)
		if parent == top {
			return repository{}
		}
		top = parent
	}
	gitDir := findGitDir(top)
	config := string(readGitFile(filepath.Join(gitDir, "config")))
	repo := repository{
		rules:    ignore.Rules{IgnoreCase: configValue(config, "ignoreCase") == "true"},
		hookDirs: []string{filepath.Join(gitDir, "hooks")},
	}
	if hooks := configValue(config, "hooksPath"); hooks != "" {
		repo.hookDirs = append(repo.hookDirs, absolute(top, hooks))
	}
	if inner, inside := below(dir, gitDir); inside && inner != ".git" {
		repo.gitDir = inner
	}
	repo.rules = repo.rules.With("", readGitFile(filepath.Join(gitDir, "info", "exclude")))
	if descent, _ := below(top, dir); descent != "." {
		for name := range strings.SplitSeq(descent, "/") {
			rules := repo.rules.With(repo.prefix, readGitFile(filepath.Join(top, repo.prefix, ".gitignore")))
			repo.rules, repo.prefix = enter(rules, repo.prefix+name), repo.prefix+name+"/"
		}
	}
	return repo
}

// enter returns the rules for a folder that was asked for by name. Whoever
// names an ignored folder wants to see what is in it.
func enter(rules ignore.Rules, dir string) ignore.Rules {
	if rules.Ignores(dir, true) {
		return rules.Empty()
	}
	return rules
}

// findGitDir returns the folder with the repository's config. In a submodule
// or a linked worktree, .git is a file that points there.
func findGitDir(top string) string {
	gitDir := filepath.Join(top, ".git")
	if target, ok := strings.CutPrefix(string(readGitFile(gitDir)), "gitdir:"); ok {
		gitDir = absolute(top, strings.TrimSpace(target))
	}
	if common := readGitFile(filepath.Join(gitDir, "commondir")); common != nil {
		gitDir = absolute(gitDir, strings.TrimSpace(string(common)))
	}
	if resolved, err := filepath.EvalSymlinks(gitDir); err == nil {
		return resolved
	}
	return gitDir
}

// configValue returns the last value of a key, as `git config` writes it. The
// keys that we ask for occur in one section only.
func configValue(config, key string) (value string) {
	for line := range strings.Lines(config) {
		if name, rest, _ := strings.Cut(line, "="); strings.EqualFold(strings.TrimSpace(name), key) {
			value = strings.Trim(strings.TrimSpace(rest), `"`)
		}
	}
	return value
}

// readGitFile returns a regular file's content, or nil. Like git, it follows
// no link to an ignore file.
func readGitFile(name string) []byte {
	if info, err := os.Lstat(name); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(name)
	if err != nil {
		return nil
	}
	defer file.Close()
	data, _ := text.ReadLimited(file, maxGitFileBytes)
	return data
}

func exists(name string) bool {
	_, err := os.Lstat(name)
	return err == nil
}

func absolute(base, name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(base, name)
}
