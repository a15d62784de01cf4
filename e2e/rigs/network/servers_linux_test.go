//go:build rigs

package network_test

import (
	"encoding/binary"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"

	"golang.org/x/net/dns/dnsmessage"
)

// nameServer is not 127.0.0.1, which Go asks when it can't read resolv.conf.
const nameServer = "127.0.0.53"

// The names that the name server knows. The test certificate holds for all of example.com.
const (
	modelName = "model.example.com"
	proxyName = "proxy.example.com"
	longName  = "long.example.com" // its answer does not fit in UDP
)

func answerQuery(query []byte, overTCP bool) []byte {
	var m dnsmessage.Message
	if m.Unpack(query) != nil || len(m.Questions) != 1 {
		return nil
	}
	question := m.Questions[0]
	m.Response, m.Authoritative, m.Additionals = true, true, nil
	switch name := question.Name.String(); {
	case name != modelName+"." && name != proxyName+"." && name != longName+".":
		m.RCode = dnsmessage.RCodeNameError
	case name == longName+"." && !overTCP:
		m.Truncated = true
	case question.Type == dnsmessage.TypeA:
		m.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET},
			Body:   &dnsmessage.AResource{A: [4]byte{127, 0, 0, 1}},
		}}
	}
	answer, _ := m.Pack()
	return answer
}

func serveNames(t *testing.T) {
	packets, err := net.ListenPacket("udp", nameServer+":53")
	must(t, err)
	t.Cleanup(func() { packets.Close() })
	go func() {
		for query := make([]byte, 1500); ; {
			n, from, err := packets.ReadFrom(query)
			if err != nil {
				return
			}
			_, _ = packets.WriteTo(answerQuery(query[:n], false), from)
		}
	}()

	streams, err := net.Listen("tcp", nameServer+":53")
	must(t, err)
	t.Cleanup(func() { streams.Close() })
	go func() {
		for {
			conn, err := streams.Accept()
			if err != nil {
				return
			}
			var length uint16
			_ = binary.Read(conn, binary.BigEndian, &length)
			query, _ := io.ReadAll(io.LimitReader(conn, int64(length)))
			answer := answerQuery(query, true)
			_, _ = conn.Write(append(binary.BigEndian.AppendUint16(nil, uint16(len(answer))), answer...))
			conn.Close()
		}
	}()
}

// listen returns a server on a port of loopback, not yet started.
func listen(t *testing.T, port string, handler http.Handler) *httptest.Server {
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: handler}, EnableHTTP2: port == "443"}
	t.Cleanup(server.Close)
	return server
}

func forwardTo(t *testing.T, target string) http.Handler {
	address, err := url.Parse(target)
	must(t, err)
	return httputil.NewSingleHostReverseProxy(address)
}

// A proxy leads to the model whatever host it is asked for, and counts its uses.
type proxy struct {
	plain http.Handler
	uses  atomic.Int32
}

func (p *proxy) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if p.uses.Add(1); r.Method != http.MethodConnect {
		p.plain.ServeHTTP(w, r)
		return
	}
	server, err := net.Dial("tcp", "127.0.0.1:443")
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer server.Close()
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, _ = io.WriteString(client, "HTTP/1.1 200 OK\r\n\r\n")
	go func() { _, _ = io.Copy(client, server) }()
	_, _ = io.Copy(server, client)
}
