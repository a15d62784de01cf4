package wire

import (
	"bytes"
	"io"
	"net/http"

	"github.com/sashabaranov/go-openai"
	"github.com/tidwall/sjson"
)

// A Field is a value to be set in a request's JSON, at a dotted path.
type Field struct {
	Path  string
	Value any
}

// OpenAI lets create send one request with go-openai, sets fields in its body
// as it leaves, and returns the response.
//
// The library's own stream reader stays unused: it takes a cut stream for a
// finished one, misses most errors in a stream, and gives up on keep-alives.
func (e Endpoint) OpenAI(fields []Field, create func(*openai.Client) error) (*http.Response, error) {
	x := &exchange{endpoint: e, fields: fields}
	config := openai.DefaultConfig(e.Key)
	config.BaseURL, config.HTTPClient = e.BaseURL, x
	err := create(openai.NewClientWithConfig(config))
	return x.response, err
}

// An exchange stands between go-openai and the endpoint for one request.
type exchange struct {
	endpoint Endpoint
	fields   []Field
	response *http.Response
}

func (x *exchange) Do(req *http.Request) (*http.Response, error) {
	body, err := io.ReadAll(req.Body)
	if err != nil {
		return nil, err
	}
	for _, field := range x.fields {
		if body, err = sjson.SetBytes(body, field.Path, field.Value); err != nil {
			return nil, err
		}
	}
	open := func() io.ReadCloser { return io.NopCloser(bytes.NewReader(body)) }
	req.Body, req.ContentLength = open(), int64(len(body))
	req.GetBody = func() (io.ReadCloser, error) { return open(), nil }

	resp, err := x.endpoint.Do(req)
	x.response = resp
	return resp, err
}
