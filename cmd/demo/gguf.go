package main

import (
	"encoding/binary"
	"io"
	"maps"
	"slices"
)

// tensor holds bfloat16 numbers.
type tensor struct {
	name  string
	shape []uint64
	read  func() ([]byte, error)
}

// The numbers by which GGUF knows types.
const (
	ggufUint32, ggufInt32, ggufFloat32, ggufString, ggufArray uint32 = 4, 5, 6, 8, 9
	tensorFloat32, tensorBfloat16                             uint32 = 0, 30
)

const ggufVersion, ggufAlignment = uint32(3), 32

func writeGGUF(out io.Writer, metadata map[string]any, tensors []tensor) error {
	head := encode([]byte("GGUF"), ggufVersion, uint64(len(tensors)), uint64(len(metadata)))
	for _, key := range slices.Sorted(maps.Keys(metadata)) {
		switch head = encode(head, key); value := metadata[key].(type) {
		case uint32:
			head = encode(head, ggufUint32, value)
		case float32:
			head = encode(head, ggufFloat32, value)
		case string:
			head = encode(head, ggufString, value)
		case []int32:
			head = encode(head, ggufArray, ggufInt32, uint64(len(value)), value)
		case []string:
			head = encode(head, ggufArray, ggufString, uint64(len(value)))
			for _, item := range value {
				head = encode(head, item)
			}
		}
	}
	offset := uint64(0)
	for _, t := range tensors {
		// llama.cpp wants vectors in float32, and the fastest dimension first.
		if len(t.shape) == 1 {
			head, offset = encode(head, t.name, uint32(1), t.shape[0], tensorFloat32, offset), aligned(offset+4*t.shape[0])
		} else {
			head, offset = encode(head, t.name, uint32(2), t.shape[1], t.shape[0], tensorBfloat16, offset), aligned(offset+2*t.shape[0]*t.shape[1])
		}
	}
	if err := writeAligned(out, head); err != nil {
		return err
	}
	for _, t := range tensors {
		data, err := t.read()
		if len(t.shape) == 1 {
			data = widen(data)
		}
		if err == nil {
			err = writeAligned(out, data)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func encode(to []byte, values ...any) []byte {
	for _, value := range values {
		if text, ok := value.(string); ok {
			to = append(binary.LittleEndian.AppendUint64(to, uint64(len(text))), text...)
		} else {
			to, _ = binary.Append(to, binary.LittleEndian, value) // every value here has a fixed size
		}
	}
	return to
}

// widen turns bfloat16 into float32, of which it is the upper half.
func widen(data []byte) (wide []byte) {
	for number := range slices.Chunk(data, 2) {
		wide = append(wide, 0, 0, number[0], number[1])
	}
	return wide
}

func aligned(size uint64) uint64 { return (size + ggufAlignment - 1) / ggufAlignment * ggufAlignment }

func writeAligned(out io.Writer, data []byte) error {
	_, err := out.Write(append(data, make([]byte, aligned(uint64(len(data)))-uint64(len(data)))...))
	return err
}
