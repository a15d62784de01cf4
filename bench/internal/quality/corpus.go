// Package quality scores a model's reviews of small changes whose defects are known.
package quality

import (
	"bytes"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"
	"go.yaml.in/yaml/v3"
)

//go:embed corpus/*.txtar
var corpus embed.FS

// A Case is a change and its defects. It is stored as a txtar archive: the
// labels in YAML, then all files under base/, then the changed ones under head/.
type Case struct {
	Name       string `yaml:"-"`
	Version    int
	About      string
	Defects    []Defect // none if the change is clean
	base, head map[string]string
}

// A Defect is a fault that a change brings.
type Defect struct {
	Why string
	// Path and Lines say where a finding may point. Each line is given by its
	// text, less the indentation, and after "- " if the change removes it.
	Path  string
	Lines []string
	// ShowsIn names the unchanged file without which the change looks right.
	ShowsIn string `yaml:"shows_in"`

	places []place
}

// A place is a line of a file, before the change or after it.
type place struct {
	line    int
	removed bool
}

// Corpus returns the named cases, or all of them.
func Corpus(names ...string) ([]Case, error) {
	files, err := fs.Glob(corpus, "corpus/*.txtar")
	if err != nil {
		return nil, err
	}
	var all []string
	for _, file := range files {
		all = append(all, strings.TrimSuffix(path.Base(file), ".txtar"))
	}
	if len(names) == 0 {
		names = all
	}
	var cases []Case
	for _, name := range names {
		data, err := corpus.ReadFile("corpus/" + name + ".txtar")
		if err != nil {
			return nil, fmt.Errorf("there is no case named %q: choose from %s", name, strings.Join(all, ", "))
		}
		c, err := parseCase(name, data)
		if err != nil {
			return nil, fmt.Errorf("case %s: %w", name, err)
		}
		cases = append(cases, c)
	}
	return cases, nil
}

func parseCase(name string, data []byte) (Case, error) {
	archive := txtar.Parse(data)
	c := Case{Name: name, base: map[string]string{}, head: map[string]string{}}
	labels := yaml.NewDecoder(bytes.NewReader(archive.Comment))
	labels.KnownFields(true)
	if err := labels.Decode(&c); err != nil {
		return c, err
	}
	if c.Version != 1 {
		return c, fmt.Errorf("the version is %d, not 1", c.Version)
	}
	for _, file := range archive.Files {
		side, name, _ := strings.Cut(file.Name, "/")
		files := map[string]map[string]string{"base": c.base, "head": c.head}[side]
		if files == nil {
			return c, fmt.Errorf("%s is under neither base/ nor head/", file.Name)
		}
		files[name] = string(file.Data)
	}
	for i := range c.Defects {
		d := &c.Defects[i]
		if len(d.Lines) == 0 {
			return c, fmt.Errorf("defect %d has no lines", i+1)
		}
		for _, label := range d.Lines {
			p, err := c.locate(d.Path, label)
			if err != nil {
				return c, err
			}
			d.places = append(d.places, p)
		}
	}
	return c, nil
}

// locate finds the one line of a changed file that a label gives.
func (c Case) locate(path, label string) (place, error) {
	text, removed := strings.CutPrefix(label, "- ")
	content := c.head[path]
	if removed {
		content = c.base[path]
	}
	var lines []string
	for line := range strings.Lines(content) {
		lines = append(lines, strings.TrimSpace(line))
	}
	i := slices.Index(lines, text)
	if i < 0 || slices.Contains(lines[i+1:], text) {
		return place{}, fmt.Errorf("%q is not exactly one line of %s", label, path)
	}
	return place{line: i + 1, removed: removed}, nil
}
