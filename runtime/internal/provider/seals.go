package provider

import (
	"encoding/json"
	"fmt"
	"slices"
	"sync"

	"github.com/tidwall/gjson"

	"a3s-action/runtime/internal/model"
)

const sealVersion = 1

// seals marks opaque data with the model that made it, since no other can read
// it, and a session may be resumed with any.
type seals struct {
	origin    string
	discarded sync.Map // of the opaque data, as strings, that the provider has turned down
}

func (s *seals) seal(data json.RawMessage) json.RawMessage {
	origin, _ := json.Marshal(s.origin) // a string always encodes
	return fmt.Appendf(nil, `{"version":%d,"origin":%s,"data":%s}`, sealVersion, origin, data)
}

// open returns history with this model's opaque data unwrapped, and no other.
func (s *seals) open(history []model.Message) []model.Message {
	opened := slices.Clone(history)
	for i, m := range opened {
		opened[i].Opaque = s.unwrap(string(m.Opaque))
	}
	return opened
}

func (s *seals) unwrap(sealed string) json.RawMessage {
	if gjson.Get(sealed, "version").Int() != sealVersion || gjson.Get(sealed, "origin").Str != s.origin {
		return nil
	}
	if _, discarded := s.discarded.Load(sealed); discarded {
		return nil
	}
	return json.RawMessage(gjson.Get(sealed, "data").Raw)
}

// discard keeps history's opaque data out of all later requests, and reports
// whether there was any. Reasoning goes stale when a session is resumed with
// another system prompt, other tools or another account's key.
func (s *seals) discard(history []model.Message) (found bool) {
	for _, m := range history {
		if s.unwrap(string(m.Opaque)) != nil {
			s.discarded.Store(string(m.Opaque), true)
			found = true
		}
	}
	return found
}
