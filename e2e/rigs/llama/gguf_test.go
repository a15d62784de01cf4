//go:build rigs

package llama

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"maps"
	"slices"
)

// The ids that GGUF, version 3, gives to the types of its metadata.
const (
	ggufUint32  uint32 = 4
	ggufInt32   uint32 = 5
	ggufFloat32 uint32 = 6
	ggufBool    uint32 = 7
	ggufString  uint32 = 8
	ggufArray   uint32 = 9
)

// A matrix is a tensor of rows; one with a single row is stored as a vector.
type matrix [][]float32

type ggufWriter struct{ bytes.Buffer }

// encodeGGUF returns a model file: a header, the metadata, a list of the
// tensors, and then their numbers.
func encodeGGUF(metadata map[string]any, tensors map[string]matrix) []byte {
	const version, elementFloat32 = uint32(3), uint32(0)
	var file, numbers ggufWriter
	file.put([]byte("GGUF"), version, uint64(len(tensors)), uint64(len(metadata)))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		file.put(key)
		file.putTyped(metadata[key])
	}
	for _, name := range slices.Sorted(maps.Keys(tensors)) {
		rows := tensors[name]
		shape := []uint64{uint64(len(rows[0]))}
		if len(rows) > 1 {
			shape = append(shape, uint64(len(rows)))
		}
		file.put(name, uint32(len(shape)), shape, elementFloat32, uint64(numbers.Len()))
		numbers.put(slices.Concat(rows...))
		numbers.align()
	}
	file.align()
	return append(file.Bytes(), numbers.Bytes()...)
}

func (w *ggufWriter) put(values ...any) {
	for _, value := range values {
		if text, ok := value.(string); ok {
			w.put(uint64(len(text)), []byte(text))
		} else if err := binary.Write(w, binary.LittleEndian, value); err != nil {
			panic(err)
		}
	}
}

func (w *ggufWriter) putTyped(value any) {
	switch v := value.(type) {
	case int:
		w.put(ggufUint32, uint32(v))
	case float64:
		w.put(ggufFloat32, float32(v))
	case bool:
		w.put(ggufBool, v)
	case string:
		w.put(ggufString, v)
	case []int32:
		w.put(ggufArray, ggufInt32, uint64(len(v)), v)
	case []string:
		w.put(ggufArray, ggufString, uint64(len(v)))
		for _, text := range v {
			w.put(text)
		}
	default:
		panic(fmt.Sprintf("no GGUF type for %T", v))
	}
}

func (w *ggufWriter) align() {
	for w.Len()%32 != 0 {
		w.WriteByte(0)
	}
}
