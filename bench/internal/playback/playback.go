// Package playback is a model that costs no time: it makes a fixed list of tool
// calls, one a turn, and then answers. It takes any request, since other agents
// send much that package fakemodel would refuse, and parses none.
package playback

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Answer is the model's last word.
const Answer = "That was all of the work."

// A Call is a call of a tool.
type Call struct {
	Tool      string
	Arguments map[string]any
}

// A Script is what the model does.
type Script struct {
	// Tool names one of the agent's tools. A request that doesn't offer it, one
	// for a title say, is no turn, and gets the answer.
	Tool  string
	Calls []Call
	// OnRequest, if set, runs while the agent waits for each reply.
	OnRequest func()
}

// A Server plays a script once, on loopback.
type Server struct {
	*httptest.Server
	script Script

	mu    sync.Mutex
	turns [][]byte
	sent  int
}

// Start starts a server.
func Start(script Script) *Server {
	s := &Server{script: script}
	s.Server = httptest.NewServer(http.HandlerFunc(s.serve))
	return s
}

// Received returns the body of each turn's request, and the size of all
// requests' bodies, turns or not.
func (s *Server) Received() (turns [][]byte, size int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.turns), s.sent
}

func (s *Server) serve(w http.ResponseWriter, r *http.Request) {
	body := bytes.NewBuffer(make([]byte, 0, max(r.ContentLength, 0)+bytes.MinRead))
	if _, err := body.ReadFrom(r.Body); err != nil {
		return // the agent has left
	}
	if s.script.OnRequest != nil {
		s.script.OnRequest()
	}
	write, known := wires[r.URL.Path[strings.LastIndexAny(r.URL.Path, "/:")+1:]]
	id, call := s.next(body.Bytes(), known)
	if !known {
		http.NotFound(w, r)
		return
	}
	var reply stream
	write(&reply, id, call)
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Content-Length", strconv.Itoa(reply.Len()))
	_, _ = reply.WriteTo(w)
}

// next records a request, and returns the call to make, or nil for the answer.
func (s *Server) next(body []byte, wantsReply bool) (id string, call *Call) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sent += len(body)
	turn := len(s.turns)
	if wantsReply && bytes.Contains(body, []byte(strconv.Quote(s.script.Tool))) {
		if s.turns = append(s.turns, body); turn < len(s.script.Calls) {
			call = &s.script.Calls[turn]
		}
	}
	return "turn_" + strconv.Itoa(turn), call
}
