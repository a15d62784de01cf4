package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Decode reads a model's arguments into the struct T. Missing and null
// arguments keep their zero values, and unknown ones are ignored.
func Decode[T any](raw json.RawMessage) (T, error) {
	var args T
	if len(bytes.TrimSpace(raw)) == 0 {
		return args, nil
	}
	err := json.Unmarshal(raw, &args)
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && wrong.Field != "" {
		name := wrong.Field[strings.LastIndexByte(wrong.Field, '.')+1:] // without the structs that embed it
		return args, fmt.Errorf("argument %s can't be a JSON %s: follow the tool's schema", name, wrong.Value)
	}
	if err != nil {
		return args, fmt.Errorf("the arguments are not valid (%w): send one JSON object that follows the tool's schema", err)
	}
	return args, nil
}

// A Number is an integer argument, which models also send as "12", 12.0 or "".
type Number int

// UnmarshalJSON accepts those forms.
func (n *Number) UnmarshalJSON(raw []byte) error {
	value, err := strconv.ParseFloat(unwrap(raw), 64)
	if err != nil || math.IsNaN(value) {
		return fmt.Errorf("%.40s is not a number", raw)
	}
	*n = Number(max(-math.MaxInt32, min(value, math.MaxInt32)))
	return nil
}

// A Boolean is a true-or-false argument, which models also send as "true" or 1.
type Boolean bool

// UnmarshalJSON accepts those forms.
func (b *Boolean) UnmarshalJSON(raw []byte) error {
	value, err := strconv.ParseBool(unwrap(raw))
	if err != nil {
		return fmt.Errorf("%.40s is not true or false", raw)
	}
	*b = Boolean(value)
	return nil
}

// unwrap returns a scalar without its quotes, and "0" for one that is empty.
func unwrap(raw []byte) string {
	value := strings.Trim(string(raw), `" `)
	if value == "" || value == "null" {
		return "0"
	}
	return value
}

func required(name string) error {
	return fmt.Errorf("argument %s is required: call the tool again with it", name)
}
