package rig

import (
	"strings"
	"testing"
)

// Holds checks that s, which is called what, has each of the phrases.
func Holds(t testing.TB, what, s string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if !strings.Contains(s, phrase) {
			t.Errorf("%s lacks %q:\n%.4000s", what, phrase, s)
		}
	}
}

// Lacks checks that s has none of them.
func Lacks(t testing.TB, what, s string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if strings.Contains(s, phrase) {
			t.Errorf("%s has %q:\n%.4000s", what, phrase, s)
		}
	}
}
