package tools_test

import (
	"strings"
	"testing"

	"a3s-action/runtime/internal/tools"
)

func TestDecodeNamesAnEmbeddedArgumentAsTheSchemaDoes(t *testing.T) {
	type view struct {
		Regex string `json:"regex"`
	}
	if _, err := tools.Decode[struct{ view }]([]byte(`{"regex":5}`)); err == nil || !strings.HasPrefix(err.Error(), "argument regex ") {
		t.Errorf("got %v", err)
	}
}
