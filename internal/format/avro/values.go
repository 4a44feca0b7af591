package avro

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"math"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/format"
	"github.com/weir-dsms/weir/internal/format/typed"
	"github.com/weir-dsms/weir/internal/value"
)

var (
	errValue = typed.Malformed("value")
	errDeep  = fmt.Errorf("a value is nested more than %d deep, which is the most", format.MaxJSONDepth)
	errLarge = fmt.Errorf("a value has more than %d million parts, which is the most", maxParts>>20)
)

// maxParts bounds the work on one nested value. Its length does not, since a null takes no bytes.
const maxParts = 16 << 20

// A reader takes values from the front of its data. After a fault it has none left, and gives zeros.
type reader struct {
	data         []byte
	err          error
	depth, parts int
	text         []byte
	scalar       column.Vector
}

func (r *reader) fail(err error) { r.data, r.err = nil, cmp.Or(r.err, err) }

func (r *reader) long() int64 {
	x, n := binary.Varint(r.data)
	if n <= 0 {
		r.fail(errValue)
		return 0
	}
	r.data = r.data[n:]
	return x
}

// take returns n bytes, or nil.
func (r *reader) take(n int64) (taken []byte) {
	if n < 0 || n > int64(len(r.data)) {
		r.fail(errValue)
		return nil
	}
	taken, r.data = r.data[:n], r.data[n:]
	return taken
}

var nullNode node

// resolve returns the type of the next value, which for a union is one of its branches.
func (r *reader) resolve(n *node) *node {
	if n.kind != union {
		return n
	}
	if i := r.long(); i >= 0 && i < int64(len(n.fields)) {
		return n.fields[i].node
	}
	r.fail(errValue)
	return &nullNode
}

// stored returns the next value of a type that holds no others: its number, or its bytes.
func (r *reader) stored(n *node) (number int64, bytes []byte) {
	switch n.kind {
	case integer, enum:
		return r.long(), nil
	case boolean:
		return 0, r.take(1)
	case float:
		return 0, r.take(4)
	case double:
		return 0, r.take(8)
	case sized:
		return 0, r.take(r.long())
	case fixed:
		return 0, r.take(int64(n.size))
	}
	return 0, nil
}

// set makes row i of v the next value.
func (r *reader) set(n *node, v *column.Vector, i int) {
	switch n = r.resolve(n); {
	case n.kind == null:
		v.SetNull(i)
	case v.Type == column.JSON:
		r.text = r.appendJSON(r.text[:0], n)
		v.Texts[i] = v.Arena.Keep(r.text)
	default:
		r.setScalar(n, v, i)
	}
}

func (r *reader) setScalar(n *node, v *column.Vector, i int) {
	number, bytes := r.stored(n)
	switch {
	case r.err != nil:
		v.SetNull(i)
	case n.kind == integer:
		typed.SetInts(&n.Scalar, v, i, []int64{number})
	case n.kind == boolean && bytes[0] <= 1:
		v.Words[i] = int64(bytes[0])
	case n.kind == float:
		v.Floats()[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(bytes)))
	case n.kind == double:
		v.Words[i] = int64(binary.LittleEndian.Uint64(bytes))
	case n.kind == enum && number >= 0 && number < int64(len(n.symbols)):
		v.Texts[i] = n.symbols[number]
	case n.kind == enum || n.kind == boolean:
		r.fail(errValue)
		v.SetNull(i)
	case n.Type == column.Interval:
		v.Words[i] = typed.SpanOfBytes(bytes)
	default:
		n.SetBytes(v, i, bytes)
	}
}

func (r *reader) skip(n *node) {
	if n = r.resolve(n); n.kind < union {
		r.stored(n)
	} else {
		r.each(n, func(_ string, part *node) { r.skip(part) })
	}
}

// each calls visit for the fields of a record, the elements of an array or the entries of a map. It must read them.
func (r *reader) each(n *node, visit func(key string, part *node)) {
	if r.depth++; r.depth == 1 {
		r.parts = 0
	}
	switch {
	case r.depth > format.MaxJSONDepth:
		r.fail(errDeep)
	case n.kind == record:
		for i := 0; i < len(n.fields) && r.spend(); i++ {
			visit(n.fields[i].name, n.fields[i].node)
		}
	default:
		for left := r.count(); left > 0 && r.spend(); {
			var key []byte
			if n.kind == dictionary {
				key = r.take(r.long())
			}
			visit(column.View(key), n.fields[0].node)
			if left--; left == 0 {
				left = r.count()
			}
		}
	}
	r.depth--
}

func (r *reader) spend() bool {
	if r.parts++; r.parts > maxParts {
		r.fail(errLarge)
	}
	return r.err == nil
}

// count returns the number of elements in the next run of an array or a map. A negative one has a length after it.
func (r *reader) count() int64 {
	n := r.long()
	if n < 0 {
		r.long()
	}
	return max(n, -n)
}

func (r *reader) appendJSON(dst []byte, n *node) []byte {
	switch n = r.resolve(n); {
	case n.kind == null:
		return append(dst, "null"...)
	case n.kind < union:
		r.scalar.Reset(0)
		r.scalar.Type = n.Type
		r.scalar.Reset(1)
		r.setScalar(n, &r.scalar, 0)
		return value.AppendJSON(dst, &r.scalar, 0)
	}
	brackets, start := "{}", len(dst)
	if n.kind == list {
		brackets = "[]"
	}
	dst = append(dst, brackets[0])
	r.each(n, func(key string, part *node) {
		if len(dst) > start+1 {
			dst = append(dst, ',')
		}
		if n.kind != list {
			dst = append(value.AppendJSONString(dst, key), ':')
		}
		dst = r.appendJSON(dst, part)
	})
	return append(dst, brackets[1])
}
