// Package sandbox has the kernel confine this process, as a second wall behind
// the workspace's own checks.
package sandbox

// The kinds of confinement, as a result reports them.
const (
	Landlock = "landlock"
	None     = "none"
)

// Rules say what stays possible. Starting a program never does.
//
// A file that is already open needs no rule; an open [os.Root] does.
type Rules struct {
	Read     []string // folders or files
	Write    []string // folders, also readable
	Endpoint string   // the provider's URL; only its port, or its proxy's, can be reached
}
