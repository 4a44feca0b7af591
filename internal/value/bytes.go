package value

import (
	"encoding/hex"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
)

const hexPrefix = `\x`

// parseBytes reads \x and pairs of hex digits, with blanks allowed between pairs. Any other text is its own bytes.
func parseBytes(arena *column.Arena, s string) (string, bool) {
	digits, isHex := strings.CutPrefix(s, hexPrefix)
	if !isHex {
		return arena.Copy(s), true
	}
	decoded := arena.Room(len(digits) / 2)
	for run := range strings.FieldsSeq(digits) {
		var err error
		if decoded, err = hex.AppendDecode(decoded, column.ViewBytes(run)); err != nil {
			return "", false
		}
	}
	return arena.Keep(decoded), true
}
