package protocol

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"a3s-action/internal/text"
)

// ErrNoResult means that the output ended before its last record.
var ErrNoResult = errors.New("the output ended without a result")

// ReadStream reads the output of "a3s code exec" to its end, calls onEvent for
// each event, and returns the result. It refuses a record that is too large,
// out of sequence, or after the result. A lone document, as --output json
// prints it, is a stream with no events.
func ReadStream(r io.Reader, onEvent func(Event)) (Document[Result], error) {
	s := streamReader{source: io.LimitedReader{R: r}}
	s.decoder = json.NewDecoder(&s.source)
	for {
		next, err := s.next()
		if errors.Is(err, io.EOF) {
			err = ErrNoResult
		}
		switch {
		case err != nil:
			return Document[Result]{}, err
		case next.Type != recordEvent:
			return s.finish(next)
		case next.Event.Type == EventResultPart:
			if s.parts.WriteString(next.Event.Text); s.parts.Len() > MaxDocumentBytes {
				return Document[Result]{}, fmt.Errorf("the result is larger than %s", text.Size(MaxDocumentBytes))
			}
		default:
			onEvent(*next.Event)
		}
	}
}

type streamReader struct {
	source   io.LimitedReader
	decoder  *json.Decoder
	sequence int
	parts    bytes.Buffer
}

// next returns the next record, or io.EOF.
func (s *streamReader) next() (record, error) {
	s.sequence++
	limit := int64(MaxRecordBytes)
	if s.sequence == 1 {
		limit = MaxDocumentBytes
	}
	s.source.N = limit
	start := s.decoder.InputOffset()
	var r record
	err := s.decoder.Decode(&r)
	size := s.decoder.InputOffset() - start
	switch {
	case err != nil && s.source.N == 0:
		return r, fmt.Errorf("record %d is larger than %s", s.sequence, text.Size(limit))
	case errors.Is(err, io.EOF):
		return r, io.EOF
	case err != nil:
		return r, fmt.Errorf("record %d is not valid: %w", s.sequence, err)
	case r.SchemaVersion != SchemaVersion:
		return r, fmt.Errorf("record %d has schemaVersion %d, not %d", s.sequence, r.SchemaVersion, SchemaVersion)
	case s.sequence == 1 && r.Type == "" && r.Sequence == 0:
		return r, nil // a lone document
	case size > MaxRecordBytes:
		return r, fmt.Errorf("record %d is larger than %s", s.sequence, text.Size(MaxRecordBytes))
	case r.Sequence != s.sequence:
		return r, fmt.Errorf("record %d has sequence %d", s.sequence, r.Sequence)
	case r.Type == recordEvent && r.Event != nil, r.Type == recordResult, r.Type == recordError:
		return r, nil
	default:
		return r, fmt.Errorf("record %d is neither an event, a result nor an error", s.sequence)
	}
}

func (s *streamReader) finish(last record) (Document[Result], error) {
	if _, err := s.next(); !errors.Is(err, io.EOF) {
		return Document[Result]{}, errors.New("the output goes on after the result")
	}
	doc := last.Document
	doc.OK = last.OK != nil && *last.OK
	if last.Abridged {
		doc = Document[Result]{}
		if err := json.Unmarshal(s.parts.Bytes(), &doc); err != nil {
			return Document[Result]{}, fmt.Errorf("the result's parts are not valid: %w", err)
		}
	}
	if doc.OK && (doc.Data == nil || last.Type == recordError) || !doc.OK && doc.Error == nil {
		return Document[Result]{}, errors.New("the result has neither data nor an error")
	}
	return doc, nil
}
