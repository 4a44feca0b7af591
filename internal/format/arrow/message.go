package arrow

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	flatbuffers "github.com/google/flatbuffers/go"

	"github.com/weir-dsms/weir/internal/format/typed"
)

// The library makes room for a list in a message's metadata by the length that the message claims, so one wrong bit
// can exhaust the memory. Those lengths are checked here before it sees them.

// The places of fields in the tables of Arrow's Message.fbs, Schema.fbs and File.fbs.
const (
	messageKind, messageHeader, messageBodyLength, messageMetadata  = 1, 2, 3, 4
	footerSchema, footerDictionaries, footerBatches, footerMetadata = 1, 2, 3, 4
	schemaFields, schemaMetadata                                    = 1, 2
	fieldKind, fieldType, fieldChildren, fieldMetadata              = 2, 3, 5, 6
	unionKind, unionTypeIDs                                         = 14, 1
	dictionaryData, batchBufferCounts                               = 1, 4
)

const maxMetadataBytes, maxDepth = 64 << 20, 200

var errMetadata = typed.Malformed("metadata")

// A table is one of a flatbuffer's. An offset that is out of range panics, as it does in the library.
type table struct {
	flatbuffers.Table
	// room is how many more elements the lists of the whole buffer can have.
	room *int
}

func rootOf(metadata []byte) table {
	room := len(metadata)
	return table{flatbuffers.Table{Bytes: metadata, Pos: flatbuffers.GetUOffsetT(metadata)}, &room}
}

func slot(field int) flatbuffers.VOffsetT { return flatbuffers.VOffsetT(4 + 2*field) }

func (t table) at(place flatbuffers.UOffsetT) table {
	t.Pos = t.Indirect(place)
	return t
}

func (t table) child(field int) table {
	return t.at(t.Pos + flatbuffers.UOffsetT(t.Offset(slot(field))))
}

// list returns the place of each element of a list, or none if there is no room for them.
func (t table) list(field, size int) (places []flatbuffers.UOffsetT) {
	offset := flatbuffers.UOffsetT(t.Offset(slot(field)))
	if offset == 0 {
		return nil
	}
	if *t.room -= t.VectorLen(offset); *t.room < 0 {
		return nil
	}
	for i := range t.VectorLen(offset) {
		places = append(places, t.Vector(offset)+flatbuffers.UOffsetT(i*size))
	}
	return places
}

func (t table) verdict() error {
	if *t.room < 0 {
		return errMetadata
	}
	return nil
}

func (t table) checkSchema() {
	t.list(schemaMetadata, 4)
	t.checkFields(schemaFields, 0)
}

func (t table) checkFields(field, depth int) {
	if depth > maxDepth {
		*t.room = -1
	}
	for _, place := range t.list(field, 4) {
		f := t.at(place)
		if f.list(fieldMetadata, 4); f.GetByteSlot(slot(fieldKind), 0) == unionKind {
			f.child(fieldType).list(unionTypeIDs, 4)
		}
		f.checkFields(fieldChildren, depth+1)
	}
}

func (t table) checkBatch() {
	for _, place := range t.list(batchBufferCounts, 8) {
		*t.room -= int(min(t.GetUint64(place), maxMetadataBytes))
	}
}

// readMetadata reads a message up to its body: a mark, which old writers leave out, a length, and so many bytes.
func readMetadata(r io.Reader) (message table, err error) {
	word := []byte(streamMagic)
	for i := 0; i < 2 && string(word) == streamMagic; i++ {
		if _, err = io.ReadFull(r, word); i > 0 && errors.Is(err, io.EOF) {
			return message, io.ErrUnexpectedEOF
		} else if err != nil {
			return message, err
		}
	}
	size := int64(binary.LittleEndian.Uint32(word))
	if size == 0 {
		return message, io.EOF
	}
	metadata, err := typed.ReadBytes(r, nil, size, maxMetadataBytes)
	if err != nil {
		return message, err
	}
	message = rootOf(metadata)
	message.list(messageMetadata, 4)
	switch ipc.MessageType(message.GetByteSlot(slot(messageKind), 0)) {
	case ipc.MessageSchema:
		message.child(messageHeader).checkSchema()
	case ipc.MessageDictionaryBatch:
		message.child(messageHeader).child(dictionaryData).checkBatch()
	case ipc.MessageRecordBatch:
		message.child(messageHeader).checkBatch()
	}
	return message, message.verdict()
}

// messages is an ipc.MessageReader. The collector frees what it reads.
type messages struct{ from io.Reader }

func (messages) Retain()  {}
func (messages) Release() {}

func (m messages) Message() (*ipc.Message, error) {
	message, err := readMetadata(m.from)
	if err != nil {
		return nil, err
	}
	body, err := typed.ReadBytes(m.from, nil, message.GetInt64Slot(slot(messageBodyLength), 0), maxBatchBytes)
	if err != nil {
		return nil, err
	}
	return ipc.NewMessage(memory.NewBufferBytes(message.Bytes), memory.NewBufferBytes(body)), nil
}

// checkFile checks the footer and each message that it lists. A file ends: footer, its length(4), magic(6).
func checkFile(f *io.SectionReader) error {
	const blockBytes = 24 // of which the first eight are its offset
	tail := make([]byte, 4+len("ARROW1"))
	end := f.Size() - int64(len(tail))
	if end < int64(len(fileMagic)) {
		return io.ErrUnexpectedEOF
	}
	if _, err := f.ReadAt(tail, end); err != nil {
		return err
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	if !bytes.HasPrefix([]byte(fileMagic), tail[4:]) || size > end {
		return io.ErrUnexpectedEOF
	}
	metadata, err := typed.ReadBytes(io.NewSectionReader(f, end-size, size), nil, size, maxMetadataBytes)
	if err != nil {
		return err
	}
	footer := rootOf(metadata)
	footer.list(footerMetadata, 4)
	footer.child(footerSchema).checkSchema()
	for _, block := range append(footer.list(footerDictionaries, blockBytes), footer.list(footerBatches, blockBytes)...) {
		if _, err := readMetadata(io.NewSectionReader(f, footer.GetInt64(block), f.Size())); err != nil {
			return errMetadata
		}
	}
	return footer.verdict()
}
