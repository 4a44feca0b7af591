package library

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/weir-dsms/weir/internal/column"
	"github.com/weir-dsms/weir/internal/decimal"
	"github.com/weir-dsms/weir/internal/expr/kernel"
	"github.com/weir-dsms/weir/internal/value"
)

// A picture is a template for numbers, such as FM999,990.00: literal text around a body of digits.
type picture struct {
	before, after string
	// whole and fraction hold 9, 0 and commas.
	whole, fraction string
	point           bool
	trim            bool // FM
	// signs holds the marks of a positive and of a negative number.
	signs    string
	signLast bool
}

func newPicture(template string) (*picture, error) {
	p := &picture{signs: " -"}
	body := strings.NewReplacer("FM", "", "fm", "").Replace(template)
	p.trim = len(body) < len(template)
	first, last := strings.IndexAny(body, "90.D"), strings.LastIndexAny(body, "90.D")
	if first < 0 {
		return nil, fmt.Errorf("%q has no digits; write a template like 'FM999,990.00'", template)
	}
	p.before, p.after = body[:first], body[last+1:]
	p.whole, p.fraction, p.point = strings.Cut(strings.NewReplacer("D", ".", "G", ",").Replace(body[first:last+1]), ".")
	if before, ok := strings.CutSuffix(p.before, "S"); ok {
		p.before, p.signs = before, "+-"
	} else if after, ok := strings.CutPrefix(p.after, "S"); ok {
		p.after, p.signs, p.signLast = after, "+-", true
	} else {
		p.after, p.signLast = strings.CutPrefix(p.after, "MI")
	}
	if strings.Trim(p.whole+p.fraction, "90,") != "" || strings.ContainsAny(strings.ToUpper(p.before+p.after), `BCDEGLMPRSTV"`) {
		return nil, fmt.Errorf("%q is not a template for numbers, which has 9, 0, a point, commas, FM, S and MI; add other text with ||", template)
	}
	return p, nil
}

func digitPlaces(part string) int { return len(part) - strings.Count(part, ",") }

// append appends a number, given as digits that have at most the picture's places after their point.
func (p *picture) append(dst, number []byte) []byte {
	number, negative := bytes.CutPrefix(number, []byte("-"))
	whole, fraction, _ := bytes.Cut(number, []byte("."))
	whole, fraction = bytes.TrimLeft(whole, "0"), bytes.TrimRight(fraction, "0")
	sign := p.signs[column.Bit(negative && len(whole)+len(fraction) > 0):][:1]
	if p.trim && sign == " " {
		sign = ""
	}
	lead, trail := sign, ""
	if p.signLast {
		lead, trail = "", sign
	}
	// A fraction with no whole part starts at the point, unless there would be no digit at all.
	if len(whole) == 0 && p.whole != "" && (!p.point || p.trim && len(fraction) == 0 && !strings.Contains(p.fraction, "0")) {
		whole = []byte("0")
	}
	overflow := len(whole) > digitPlaces(p.whole)
	dst = p.appendWhole(append(dst, p.before...), lead, whole, overflow)
	if p.point {
		dst = p.appendFraction(append(dst, '.'), fraction, overflow)
	}
	return append(append(dst, trail...), p.after...)
}

func (p *picture) appendWhole(dst []byte, sign string, digits []byte, overflow bool) []byte {
	next, started := len(digits)-digitPlaces(p.whole), false
	for _, place := range []byte(p.whole) {
		if !started && place != ',' && (place == '0' || next >= 0) {
			dst, started = append(dst, sign...), true
		}
		switch {
		case !started && p.trim:
		case !started:
			dst = append(dst, ' ')
		default:
			dst = append(dst, shown(place, digits, next, overflow))
		}
		next += column.Bit(place != ',')
	}
	if !started {
		dst = append(dst, sign...)
	}
	return dst
}

func (p *picture) appendFraction(dst, digits []byte, overflow bool) []byte {
	next, lastZero := 0, strings.LastIndexByte(p.fraction, '0')
	for i, place := range []byte(p.fraction) {
		if p.trim && !overflow && next >= len(digits) && i > lastZero {
			break
		}
		dst = append(dst, shown(place, digits, next, overflow))
		next += column.Bit(place != ',')
	}
	return dst
}

func shown(place byte, digits []byte, i int, overflow bool) byte {
	switch {
	case place == ',':
		return place
	case overflow:
		return '#'
	case i < 0 || i >= len(digits):
		return '0'
	}
	return digits[i]
}

func printNumbers(site kernel.Site) (kernel.Kernel, error) {
	of := site.Args[0].Type
	return kernel.Specialize(func(settings []string) (kernel.Kernel, error) {
		p, err := newPicture(settings[0])
		if err != nil {
			return kernel.Kernel{}, err
		}
		places := digitPlaces(p.fraction)
		var digits []byte
		if of == column.Float {
			return rewriting(func(dst []byte, x float64) []byte {
				if math.IsNaN(x) || math.IsInf(x, 0) {
					return value.AppendFloat(dst, x)
				}
				digits = strconv.AppendFloat(digits[:0], x, 'f', places, 64)
				return p.append(dst, digits)
			}), nil
		}
		kept := min(places, int(of.Scale))
		return rewriting(func(dst []byte, x column.Int128) []byte {
			x, _ = decimal.Rescale(x, int(of.Scale), kept) // dropping digits cannot overflow
			digits = decimal.Append(digits[:0], x, kept)
			return p.append(dst, digits)
		}), nil
	}, 1).Bind(site)
}
