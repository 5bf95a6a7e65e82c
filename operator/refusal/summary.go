package refusal

import (
	"encoding/binary"
	"encoding/json"

	"tributary/dialect/pgerr"
)

// A summary has the first wholeReasons refusals as they are, and then tells mostReasons apart by their messages.
const wholeReasons, mostReasons = 100, 200

// summary is stored as JSON.
type summary struct {
	Reasons []pgerr.Error `json:"reasons"`
	// Runs is three varints for each run of records with one reason: how many records lie between it and the run
	// before, its length, and its place in Reasons.
	Runs []byte `json:"runs"`
}

// Summary is the short form of some lists together, and is empty if they are. It keeps every position and
// every SQLSTATE, so that a node that died before it kept the records can still do so when the request is repeated.
func Summary(lists ...*List) (string, error) {
	var s summary
	var seen, end, gap, length int64
	places, current := map[pgerr.Error]int{}, 0
	finishRun := func() {
		if length > 0 {
			s.Runs = binary.AppendVarint(binary.AppendVarint(binary.AppendVarint(s.Runs, gap), length), int64(current))
		}
	}
	err := Merge(func(position int64, e *pgerr.Error) error {
		if seen++; seen > wholeReasons {
			e.Detail = ""
		}
		if _, known := places[*e]; !known && len(s.Reasons) >= mostReasons {
			e = pgerr.New(e.Code, "the record was refused when its request was first sent")
		}
		place, known := places[*e]
		if !known {
			place, places[*e], s.Reasons = len(s.Reasons), len(s.Reasons), append(s.Reasons, *e)
		}
		if length == 0 || place != current || position != end+1 {
			finishRun()
			gap, length, current = position-end-1, 0, place
		}
		end, length = position, length+1
		return nil
	}, lists...)
	if finishRun(); err != nil || seen == 0 {
		return "", err
	}
	text, err := json.Marshal(s)
	return string(text), err
}

// Restore appends the refusals of a Summary.
func (l *List) Restore(text string) error {
	damaged := pgerr.New(pgerr.DataCorrupted, "the refusals of a receipt are damaged")
	var s summary
	if text != "" && json.Unmarshal([]byte(text), &s) != nil {
		return damaged
	}
	for position := int64(0); len(s.Runs) > 0; {
		var gap, length, place int64
		for _, number := range []*int64{&gap, &length, &place} {
			var size int
			if *number, size = binary.Varint(s.Runs); size <= 0 {
				return damaged
			}
			s.Runs = s.Runs[size:]
		}
		if place < 0 || place >= int64(len(s.Reasons)) {
			return damaged
		}
		for position += gap; length > 0; length-- {
			position++
			if err := l.Add(position, &s.Reasons[place]); err != nil {
				return err
			}
		}
	}
	return nil
}
