// Package procgroup starts a program so that it can be ended together with
// everything that it started.
package procgroup
