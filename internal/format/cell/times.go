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
	if c := s.at(0); c.Form&s.usual != 0 {
		m = mouldOf(c.In(data))
	}
	var minute struct {
		head, tail uint64
		start      int64
		known      bool
	}
	for row := range out {
		c := s.at(row)
		from, micros := int(c.From), int64(value.MicrosPerMinute)
		if c.Form&s.usual != 0 && int(c.To)-from == m.size && from+mouldLen <= len(data) {
			low, high := Word(data, from+minuteLen)^m.pattern[0], Word(data, from+minuteLen+8)^m.pattern[1]
			seconds := low & m.digits[0]
			seconds = seconds>>8&0xffff | seconds>>32<<16 | high&m.digits[1]<<48
			if low&m.fixed[0]|high&m.fixed[1]|aboveNine(seconds) == 0 {
				micros = int64(number(seconds))
				if micros < value.MicrosPerMinute && Word(data, from) == minute.head && Word(data, from+8) == minute.tail && minute.known {
					out[row] = minute.start + micros
					continue
				}
			}
		}
		ok := c.Form&s.usual != 0
		if ok {
			out[row], ok = plainTimestamp(c.In(data), p)
		}
		if !ok {
			missed[n] = int32(row)
			n++
		} else if micros < value.MicrosPerMinute && endsWithMinute(c.In(data)) {
			minute.head, minute.tail, minute.start, minute.known = Word(data, from), Word(data, from+8), out[row]-micros, true
		}
	}
	return n
}
