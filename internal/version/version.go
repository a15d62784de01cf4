// Package version tells which build this is.
package version

// release is set by the release build, with -ldflags -X.
var release = "0.0.0-dev"

// String returns the version, without a leading "v".
func String() string { return release }
