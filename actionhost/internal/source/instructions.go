package source

import (
	"context"
	"errors"
	"io/fs"
	"path"
)

// Instructions returns a private folder, laid out like the repository, with the
// files that steer an agent in each folder from the root down to workingDir:
// AGENTS.md, CLAUDE.md, the unnamed config and the skills. Links become copies.
func (c *Commit) Instructions(ctx context.Context, workingDir string) (string, error) {
	defer c.repo.lock()()
	files := map[string]string{}
	for dir := path.Clean(workingDir); ; dir = path.Dir(dir) {
		names, err := c.instructionNames(ctx, dir)
		if err != nil {
			return "", err
		}
		for _, name := range names {
			if content, err := c.readFile(ctx, name); err == nil {
				files[name] = string(content)
			} else if !errors.Is(err, fs.ErrNotExist) {
				return "", err
			}
		}
		if dir == path.Dir(dir) {
			break
		}
	}
	root, err := c.repo.newFolder("instructions")
	if err != nil {
		return "", err
	}
	return root, writeFiles(root, files)
}

// instructionNames returns the names that instructions would have in dir.
func (c *Commit) instructionNames(ctx context.Context, dir string) ([]string, error) {
	names := []string{path.Join(dir, "AGENTS.md"), path.Join(dir, "CLAUDE.md"), path.Join(dir, ".a3s/config.acl")}
	for _, agent := range []string{".a3s", ".agents", ".claude"} {
		name := path.Join(dir, agent, "skills")
		folder, err := c.resolve(ctx, name)
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		skills, err := c.list(ctx, folder)
		if err != nil {
			return nil, err
		}
		for skill := range skills {
			names = append(names, path.Join(name, skill, "SKILL.md"))
		}
	}
	return names, nil
}
