package cli

import (
	"fmt"
	"slices"
	"strings"
)

// A choice is a flag that takes one of a few words, in any letter case.
type choice[T ~string] struct {
	value *T
	words []string
}

func oneOf[T ~string](value *T, words ...T) *choice[T] {
	c := &choice[T]{value: value}
	for _, word := range words {
		c.words = append(c.words, string(word))
	}
	return c
}

func (c *choice[T]) String() string { return string(*c.value) }

// Type is what --help shows after the flag's name.
func (c *choice[T]) Type() string { return strings.Join(c.words, "|") }

func (c *choice[T]) Set(word string) error {
	word = strings.ToLower(strings.TrimSpace(word))
	if !slices.Contains(c.words, word) {
		return fmt.Errorf("use one of %s", strings.Join(c.words, ", "))
	}
	*c.value = T(word)
	return nil
}
