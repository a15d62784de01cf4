package task

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"a3s-action/actionhost/internal/launch"
	"a3s-action/internal/text"
)

const maxContextFileBytes = 256 << 20

// contextFiles returns the flags that hand the runtime the context-files.
func (a *Agent) contextFiles() ([]launch.Option, error) {
	const input = "context-files"
	var options []launch.Option
	for _, name := range a.step.Inputs.ContextFiles {
		path, err := a.step.contextPath(input, name)
		if err == nil {
			err = a.refuseLink(input, name, path)
		}
		if err != nil {
			return nil, err
		}
		if path, err = a.step.redactedCopy(path); err != nil {
			return nil, invalid("%s %q: %v", input, name, err).
				Suggest("Name text files of at most %s, one a line.", text.Size(maxContextFileBytes))
		}
		options = append(options, launch.Option{Flag: "--context-file", Value: path, For: input})
	}
	return options, nil
}

// contextPath resolves a context file. One that is named in the workspace must
// stay there: the runner's temporary folder holds the checkout's credentials.
func (s *Step) contextPath(input, name string) (string, error) {
	if _, inside := s.asNamed(name); inside {
		return s.inWorkspace(input, name)
	}
	temp, err := resolve(s.Job.Temp)
	if err != nil {
		return "", err
	}
	path, err := resolve(s.Path(name))
	if _, inside := below(temp, path); err != nil || !inside {
		return "", invalid("%s %q is neither in the workspace nor in RUNNER_TEMP", input, name).
			Suggest("Write the file under %s or %s.", s.Workspace, temp)
	}
	return confine(input, name, path, temp)
}

// redactedCopy copies a file without our secrets. The runtime redacts too, but
// it never learns the job's token, which a log may hold.
func (s *Step) redactedCopy(path string) (string, error) {
	original, err := openRegular(path)
	if err != nil {
		return "", err
	}
	defer original.Close()
	if path, err = s.TempFile(filepath.Base(path), nil); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY, 0)
	if err != nil {
		return "", err
	}
	redacted := s.Redactor.Writer(file)
	decoded := transform.NewReader(original, unicode.BOMOverride(transform.Nop)) // UTF-16 would hide a secret
	size, err := io.Copy(redacted, io.LimitReader(decoded, maxContextFileBytes+1))
	if size > maxContextFileBytes {
		err = fmt.Errorf("the file is %w", text.ErrTooLarge)
	}
	return path, errors.Join(err, redacted.Close(), file.Close())
}
