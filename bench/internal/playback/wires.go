package playback

import (
	"bytes"
	"encoding/json"
	"fmt"
)

type object = map[string]any

// wires holds the writer of each API's reply, by the last word of its route.
var wires = map[string]func(s *stream, id string, call *Call){
	"completions":           chatCompletions,
	"responses":             responses,
	"messages":              messages,
	"streamGenerateContent": gemini,
}

// A stream is a series of server-sent events.
type stream struct{ bytes.Buffer }

func (s *stream) data(value object) { fmt.Fprintf(s, "data: %s\n\n", encode(value)) }

func (s *stream) event(name string, value object) {
	value["type"] = name
	fmt.Fprintf(s, "event: %s\n", name)
	s.data(value)
}

func encode(value object) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // a script's arguments are literals
	}
	return string(data)
}

func chatCompletions(s *stream, id string, call *Call) {
	delta, finish := object{"role": "assistant", "content": Answer}, "stop"
	if call != nil {
		function := object{"name": call.Tool, "arguments": encode(call.Arguments)}
		delta = object{"role": "assistant", "tool_calls": []object{{"index": 0, "id": id, "type": "function", "function": function}}}
		finish = "tool_calls"
	}
	s.data(object{"id": id, "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
	s.data(object{"id": id, "choices": []object{}, "usage": object{"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}})
	s.WriteString("data: [DONE]\n\n")
}

func responses(s *stream, id string, call *Call) {
	item := object{"type": "message", "id": "msg_" + id, "role": "assistant", "content": []object{{"type": "output_text", "text": Answer}}}
	if call != nil {
		item = object{"type": "function_call", "call_id": id, "name": call.Tool, "arguments": encode(call.Arguments)}
	}
	s.event("response.created", object{"response": object{"id": id}})
	s.event("response.output_item.done", object{"output_index": 0, "item": item})
	s.event("response.completed", object{"response": object{"id": id, "usage": object{"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}}})
}

func messages(s *stream, id string, call *Call) {
	block, delta, stop := object{"type": "text", "text": ""}, object{"type": "text_delta", "text": Answer}, "end_turn"
	if call != nil {
		block = object{"type": "tool_use", "id": id, "name": call.Tool, "input": object{}}
		delta, stop = object{"type": "input_json_delta", "partial_json": encode(call.Arguments)}, "tool_use"
	}
	usage := object{"input_tokens": 1, "output_tokens": 1}
	s.event("message_start", object{"message": object{
		"id": "msg_" + id, "type": "message", "role": "assistant", "model": "scripted", "content": []object{}, "usage": usage,
	}})
	s.event("content_block_start", object{"index": 0, "content_block": block})
	s.event("content_block_delta", object{"index": 0, "delta": delta})
	s.event("content_block_stop", object{"index": 0})
	s.event("message_delta", object{"delta": object{"stop_reason": stop}, "usage": usage})
	s.event("message_stop", object{})
}

func gemini(s *stream, _ string, call *Call) {
	part := object{"text": Answer}
	if call != nil {
		part = object{"functionCall": object{"name": call.Tool, "args": call.Arguments}}
	}
	s.data(object{
		"candidates":    []object{{"content": object{"role": "model", "parts": []object{part}}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": 1, "candidatesTokenCount": 1, "totalTokenCount": 2},
	})
}
