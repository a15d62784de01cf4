// Package tools holds the file tools that a model may call. Each turns a
// model's arguments into work on a workspace, and the outcome into bounded
// text that says what to do next.
package tools

import (
	"context"
	"encoding/json"
	"strconv"
	"strings"
	"unicode/utf8"

	"a3s-action/runtime/internal/workspace"
)

// maxResultBytes bounds a result, but for its closing note.
const maxResultBytes = 48 << 10

// A Tool is one function that a model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // JSON Schema of the arguments

	// Run performs one call. The text of an error goes to the model, like
	// that of a result.
	Run func(ctx context.Context, args json.RawMessage) (string, error)
}

// Files returns the tools that read and write the files of ws. Their
// descriptions are terse, because every request pays for them.
func Files(ws *workspace.Workspace) []Tool {
	return []Tool{readTool(ws), lsTool(ws), globTool(ws), grepTool(ws), writeTool(ws), editTool(ws), patchTool(ws)}
}

// decoding turns a function of typed arguments into a tool's Run.
func decoding[T any](run func(context.Context, T) (string, error)) func(context.Context, json.RawMessage) (string, error) {
	return func(ctx context.Context, raw json.RawMessage) (string, error) {
		args, err := Decode[T](raw)
		if err != nil {
			return "", err
		}
		return run(ctx, args)
	}
}

// A page collects the lines of a result while they fit.
type page struct{ strings.Builder }

// add adds a line, and reports whether there was room.
func (p *page) add(line string) bool {
	if p.Len()+len(line) >= maxResultBytes {
		return false
	}
	p.WriteString(line)
	p.WriteByte('\n')
	return true
}

// showPath quotes a path that could pass for several, or for something else.
func showPath(path string) string {
	if !utf8.ValidString(path) || strings.ContainsFunc(path, func(r rune) bool { return !strconv.IsPrint(r) }) {
		return strconv.Quote(path)
	}
	return path
}
