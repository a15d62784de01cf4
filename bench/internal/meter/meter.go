// Package meter runs a program and measures it together with its descendants.
// It works on Linux alone, and on one program at a time.
package meter

import "time"

// Usage is what one run took.
type Usage struct {
	Wall, CPU time.Duration
	Memory    int64 // peak resident bytes, if the run was watched
}
