package format

import (
	"bytes"
	"strings"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// numberWriter lays a number's digits into a picture, one place at a time.
type numberWriter struct {
	numberPicture
	out []byte
	// number has no sign, and is short of the picture by padding places. next is its first unwritten byte.
	number               string
	sign                 byte
	padding, place, next int
	// last is the last byte of number that FM keeps, or -1, and end the place after which a trailing sign goes.
	last, end        int
	signed, inNumber bool
}

func numberToChar(c *function.Call, a []types.Value) (types.Value, error) {
	memo, err := remember(c, a[1].Str(), parseNumberPicture)
	if err != nil {
		return types.Null, err
	}
	w := numberWriter{numberPicture: *memo.picture, out: memo.buffer[:0]}
	switch {
	case w.scientific:
		text, err := w.inScientific(c.Args[0], a[0])
		return types.NewStr(text), err
	case w.roman:
		w.number, err = romanOf(c.Args[0], a[0])
	default:
		err = w.begin(c.Args[0], a[0])
	}
	for i := 0; i < len(w.items) && err == nil; i++ {
		err = w.write(w.items[i])
	}
	memo.buffer = w.out
	// PostgreSQL ends its result where the picture has outrun the digits.
	text, _, _ := bytes.Cut(w.out, []byte{0})
	return types.NewStr(string(text)), err
}

func (w *numberWriter) begin(t types.Type, v types.Value) (err error) {
	if w.number, w.after, err = w.digits(t, v); err != nil {
		return err
	}
	if w.sign = '+'; w.number[0] == '-' {
		w.sign, w.number = '-', w.number[1:]
	}
	w.before += w.shift
	whole, _, _ := strings.Cut(w.number, ".")
	if w.padding = w.before - len(whole); w.padding < 0 {
		w.number, w.padding = hashes(w.before, w.after), 0
	}
	bare := w.sign == '+' && w.fill && !w.plus && !w.minus
	w.brackets = w.brackets && !bare
	w.leading = w.leading && w.before != w.digitsBeforeSign
	w.signed = w.minus || bare && !w.anchored
	if w.last = -1; w.fill && w.point && strings.Contains(w.number, ".") {
		w.last = max(len(strings.TrimRight(w.number, "0"))-1, min(w.lastZero-w.padding, len(w.number)-1))
	}
	if w.end = w.before + w.after; w.signed && w.padding == 0 {
		w.end--
	}
	if w.point {
		w.end++
	}
	return nil
}

// put writes a byte if a condition holds, and otherwise its padding.
func (w *numberWriter) put(b byte, holds bool) {
	if holds {
		w.out = append(w.out, b)
	} else if !w.fill {
		w.out = append(w.out, ' ')
	}
}

// putBracket marks a negative number, and pads any other in spite of FM.
func (w *numberWriter) putBracket(b byte) {
	if w.sign != '-' {
		b = ' '
	}
	w.out = append(w.out, b)
}

func (w *numberWriter) write(item numberItem) error {
	switch item.pattern {
	case "":
		w.out = append(w.out, item.text...)
	case "9", "0", ".", "D":
		if !w.roman {
			w.writePlace(item.pattern == "0")
		}
	case ",", "G":
		w.put(',', w.inNumber)
	case "L":
		w.out = append(w.out, ' ')
	case "MI":
		w.put('-', w.sign == '-')
	case "PL":
		w.put('+', w.sign == '+')
	case "SG":
		w.out = append(w.out, w.sign)
	case "RN":
		for range romanWidth - len(w.number) {
			w.put(' ', false)
		}
		if item.text == "rn" {
			w.out = append(w.out, strings.ToLower(w.number)...)
		} else {
			w.out = append(w.out, w.number...)
		}
	case "TH":
		if w.roman || w.number[0] == '#' || w.sign == '-' || w.point {
			break
		}
		if !isDigit(w.number[len(w.number)-1]) {
			return pgerr.New(pgerr.InvalidTextRepresentation, `"%s" is not a number`, w.number)
		}
		w.out = append(w.out, ordinal([]byte(w.number), item.text)...)
	}
	return nil
}

func (w *numberWriter) writePlace(zero bool) {
	// The zero of a number such as 0.5 is left out, unless FM would leave no digit.
	loneZero := !w.zeros && w.next == 0 && w.number[0] == '0' && w.after != 0
	endsAtPoint := w.last >= 0 && w.number[w.last] == '.'
	if !w.signed && (w.place >= w.padding || w.zeros && w.place == w.firstZero) && (!loneZero || endsAtPoint) {
		w.writeLeadingSign()
	}
	if w.inNumber = false; w.place < w.padding {
		w.inNumber = w.zeros && w.place >= w.firstZero
		w.put('0', w.inNumber)
	} else {
		var b byte
		if w.next < len(w.number) {
			b = w.number[w.next]
		}
		switch {
		case b == '.':
			w.out = append(w.out, b)
		case w.last >= 0 && w.next > w.last && !zero:
		case loneZero:
			w.put(b, endsAtPoint)
		default:
			w.out, w.inNumber = append(w.out, b), true
		}
		w.next = min(w.next+1, len(w.number))
	}
	if w.place++; w.place != w.end || w.last == w.next {
		return
	}
	if w.signed && w.brackets {
		w.putBracket('>')
	} else if w.anchored && !w.leading {
		w.out = append(w.out, w.sign)
	}
}

func (w *numberWriter) writeLeadingSign() {
	switch {
	case w.anchored && !w.leading:
		return
	case w.brackets:
		w.putBracket('<')
	default:
		w.put(w.sign, w.anchored || w.sign == '-')
	}
	w.signed = true
}
