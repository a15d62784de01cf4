// Package tools holds the file tools that a model may call. Each turns a
// model's arguments into work on a workspace, and the outcome into bounded
// text that says what to do next.
package tools

import (
	"context"
	"encoding/json"
)

// A Tool is one function that a model may call.
type Tool struct {
	Name        string
	Description string
	Schema      json.RawMessage // JSON Schema of the arguments

	// Run performs one call. The text of an error goes to the model, like
	// that of a result.
	Run func(ctx context.Context, args json.RawMessage) (string, error)
}
