package aggregate

import (
	"encoding/binary"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/order"
	"github.com/weir-dsms/weir/internal/state"
)

// A keyCodec turns rows into keys that compare as words or as texts, and keys back into values. So the functions that
// order their values are written for those two sorts alone. A DECIMAL, a value that may be NULL, or one with an
// order of its own, is packed:
//
//	the order's columns | the value | where the value starts (4 bytes)
type keyCodec struct {
	state.Keys
	call   Call
	packed bool
	// flip inverts words, so that the least is the greatest.
	flip int64
	// words and texts are the keys of the batch at hand.
	words   []int64
	texts   []string
	scratch column.Vector
}

func packsKeys(c Call) bool {
	return len(c.order) > 0 || c.types[0].Storage() == column.Wide || c.function.keepsNulls
}

func newKeyCodec(b base) keyCodec {
	packed := packsKeys(b.Call)
	return keyCodec{Keys: state.Keys{Heap: b.heap, Texts: packed || b.types[0].Storage() == column.Varying}, call: b.Call, packed: packed}
}

// encode makes the keys of the rows in c that are not skipped.
func (k *keyCodec) encode(c *changes) {
	value := &c.inputs[0]
	switch {
	case k.packed && k.call.phase != merge:
		k.scratch.Type = column.Bytes
		k.scratch.Reset(len(c.diff))
		for i, diff := range c.diff {
			if diff != 0 {
				k.scratch.Texts[i] = k.pack(c.inputs, i)
			}
		}
		k.texts = k.scratch.Texts
	case k.Texts:
		k.texts = value.Texts
	case value.Type == column.Float:
		k.scratch.Reset(len(c.diff))
		for i, f := range value.Floats() {
			k.scratch.Words[i] = column.FloatRank(f) ^ k.flip
		}
		k.words = k.scratch.Words
	case k.flip != 0:
		k.scratch.Reset(len(c.diff))
		for i, w := range value.Words {
			k.scratch.Words[i] = ^w
		}
		k.words = k.scratch.Words
	default:
		k.words = value.Words
	}
}

func (k *keyCodec) pack(inputs []column.Vector, i int) string {
	room := 4
	for c := range inputs {
		if room += 17; len(inputs[c].Texts) > 0 {
			room += len(inputs[c].Texts[i])
		}
	}
	b := k.scratch.Arena.Room(room)
	for _, key := range k.call.order {
		b = order.Pack(b, &inputs[key.Column], i, key)
	}
	start := uint32(len(b))
	return k.scratch.Arena.Keep(binary.BigEndian.AppendUint32(order.Pack(b, &inputs[0], i, order.Key{}), start))
}

func (k *keyCodec) key(i int) state.Key {
	if k.Texts {
		return state.Key{Text: k.texts[i]}
	}
	return state.Key{Word: k.words[i]}
}

// decode sets row i of out to a key's value. A partial result is the packed key itself.
func (k *keyCodec) decode(key state.Key, out *column.Vector, i int) {
	switch {
	case k.packed && k.call.phase != partial:
		end := len(key.Text) - 4
		order.Unpack(out, i, key.Text[binary.BigEndian.Uint32(column.ViewBytes(key.Text[end:])):end])
	case k.Texts:
		out.Texts[i] = out.Arena.Copy(key.Text)
	case out.Type.Kind == column.KindFloat:
		out.Floats()[i] = column.FloatOfRank(key.Word ^ k.flip)
	default:
		out.Words[i] = key.Word ^ k.flip
	}
}
