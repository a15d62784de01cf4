package session

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"time"

	"a3s-action/runtime/internal/model"
	"a3s-action/runtime/protocol"
)

// version is that of the format that this package writes.
const version = 1

// An Entry is one line of a session's file. One of its fields is set; a reader
// skips an entry with none that it knows.
type Entry struct {
	Run        *Run           `json:"run,omitempty"`
	Message    *model.Message `json:"message,omitempty"`
	Compaction *model.Message `json:"compaction,omitempty"` // replaces the history before it
	End        *End           `json:"end,omitempty"`
}

// A Run is the first entry of a session, and of each resume.
type Run struct {
	Version    int             `json:"version"`
	Time       time.Time       `json:"time"`
	Workspace  string          `json:"workspace"`
	ToolPolicy protocol.Policy `json:"toolPolicy"`
	Mode       protocol.Mode   `json:"mode"`
	Model      string          `json:"model"`
	Prompt     string          `json:"prompt"`
}

// An End closes a run that was not killed.
type End struct {
	Turns int            `json:"turns"`
	Usage protocol.Usage `json:"usage"`
	Error protocol.Code  `json:"error,omitempty"`
}

// readEntries passes each whole line of r to visit, until that returns false,
// and returns the length of those lines. What follows the last line break is
// what a killed writer left of an entry.
func readEntries(r io.Reader, visit func(Entry) bool) (int64, error) {
	lines := bufio.NewReader(r)
	var length int64
	for number := 1; ; number++ {
		line, err := lines.ReadBytes('\n')
		switch {
		case errors.Is(err, io.EOF) && number == 1:
			return 0, errors.New("it holds no run")
		case errors.Is(err, io.EOF):
			return length, nil
		case err != nil:
			return 0, err
		}
		var entry Entry
		err = json.Unmarshal(line, &entry)
		switch {
		case entry.Run != nil && entry.Run.Version > version:
			return 0, fmt.Errorf("it has format %d, and this a3s reads up to %d", entry.Run.Version, version)
		case err != nil:
			return 0, fmt.Errorf("line %d: %w", number, err)
		case number == 1 && entry.Run == nil:
			return 0, errors.New("it does not begin with a run")
		}
		length += int64(len(line))
		if !visit(entry) {
			return length, nil
		}
	}
}
