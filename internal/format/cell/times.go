package cell

import "github.com/weir-dsms/weir/internal/value"

// A timeMould matches the timestamps that differ from a sample in their seconds and microseconds alone:
//
//	2026-01-02T15:04 :05.123+01:00
//	minute           rest, with :00.000+01:00 as its pattern
//
// Those digits side by side are the microseconds since the minute began, so one conversion of a word gives the time.
type timeMould struct {
	size           int
	minute         [2]uint64
	pattern, fixed [2]uint64 // the rest with zeros for its digits, and the bytes of it that may not vary
	digits         [2]uint64
}

const (
	minuteLen = len("2006-01-02 15:04")
	mouldLen  = minuteLen + 16
)

// mouldOf returns the mould of a text. It matches nothing if the text has no seconds where they belong.
func mouldOf(s string) (m timeMould) {
	if len(s) < minuteLen+len(":05") || len(s) > mouldLen || s[minuteLen] != ':' {
		return timeMould{size: -1}
	}
	rest, inFraction := s[minuteLen:], false
	for i := range len(rest) {
		b, word, shift := rest[i], i/8, i%8*8
		inFraction = i == len(":05") && b == '.' || inFraction && isDigit(b) && i < len(":05.123456")
		if i == 1 || i == 2 || inFraction && b != '.' {
			b, m.digits[word] = '0', m.digits[word]|0xff<<shift
		} else {
			m.fixed[word] |= 0xff << shift
		}
		m.pattern[word] |= uint64(b) << shift
	}
	m.size = len(s)
	return m
}

// endsWithMinute reports whether the first minuteLen bytes of a timestamp end with an hour and a minute that have
// sixty seconds, which 24:00 has not.
func endsWithMinute(s string) bool {
	return (s[10] == ' ' || s[10] == 'T') && s[13] == ':' && s[11:13] != "24" && isDigit(s[11]) && isDigit(s[9])
}

// fillTimestamps parses one value of each minute in full, and gets the others from that.
func fillTimestamps(data string, s strip, out []int64, p *value.Parser, missed []int32) (n int) {
	m := timeMould{size: -1}
	if s.first.Form&s.usual != 0 {
		m = mouldOf(s.first.In(data))
	}
	var last string // of the row before, which in a busy log is often the same
	for row := 0; row < len(out); row++ {
		c, text, ok := s.at(row), "", false
		if c.Form&s.usual != 0 {
			if text = c.In(data); text == last && text != "" {
				out[row] = out[row-1]
				continue
			}
			out[row], ok = plainTimestamp(text, p)
		}
		switch last = ""; {
		case !ok:
			missed[n] = int32(row)
			n++
		case len(text) != m.size:
			last = text
		case row+1 < len(out) && sameMinute(data, c, s.after(c)) && endsWithMinute(text):
			// The mould finds this value's own seconds too, and what they leave is the start of its minute.
			m.minute = [2]uint64{Word(text, 0), Word(text, 8)}
			if rest, at := (strip{c, s.stride, s.usual}), out[row]; m.fill(data, rest, 0, out[row:row+1]) == 1 {
				row += m.fill(data, rest, at-out[row], out[row:]) - 1
			}
		}
	}
	return n
}

// leadingTimestamps sets rows for as long as they are in the minute of the first, and returns their number.
func leadingTimestamps(data string, p places, out []int64, parser *value.Parser) int {
	text := p.firstText(data)
	m := mouldOf(text)
	if m.size < 0 || !endsWithMinute(text) {
		return 0
	}
	at, ok := plainTimestamp(text, parser)
	if m.minute = [2]uint64{Word(text, 0), Word(text, 8)}; !ok || timeVectors(data, &p, &m, 0, out[:1]) == 0 {
		return 0
	}
	return timeVectors(data, &p, &m, at-out[0], out)
}

// sameMinute is a quick guess at whether the mould is worth setting to a value, which it is not if rows are in no order.
func sameMinute(data string, c, next *Cell) bool {
	return next.Form == c.Form && next.To-next.From == c.To-c.From && Word(data, int(c.From)+8) == Word(data, int(next.From)+8)
}

// fill sets rows for as long as they match the mould, whose minute begins at start, and returns their number.
func (m *timeMould) fill(data string, s strip, start int64, out []int64) int {
	c, last := s.first, len(data)-mouldLen
	for row := range out {
		from := int(c.From)
		if c.Form&s.usual == 0 || int(c.To)-from != m.size || from > last {
			return row
		}
		low, high := Word(data, from+minuteLen)^m.pattern[0], Word(data, from+minuteLen+8)^m.pattern[1]
		digits := low & m.digits[0]
		digits = uint64(uint16(digits>>8)) | digits>>32<<16 | high&m.digits[1]<<48
		micros := number(digits)
		if (Word(data, from)^m.minute[0])|(Word(data, from+8)^m.minute[1])|low&m.fixed[0]|high&m.fixed[1]|aboveNine(digits) != 0 ||
			micros >= value.MicrosPerMinute {
			return row
		}
		out[row], c = start+int64(micros), s.after(c)
	}
	return len(out)
}
