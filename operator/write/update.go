package write

import (
	"tributary/dialect/rows"
	"tributary/operator/database"
	"tributary/operator/writeset"
)

// placeWidth is how many columns, at the start of the query of an update or a delete, say where the row lies.
const placeWidth = 2

func (w *writer) delete(chunk []rows.Row) error {
	for _, row := range chunk {
		place, rest := writeset.PlaceOf(row[:placeWidth]), row[placeWidth:]
		if !w.target.Shows(place) { // a join named it twice
			continue
		}
		if _, err := w.target.Remove(place, rest[:len(w.Table.Columns)]); err != nil {
			return err
		}
		w.wrote(rest)
	}
	return nil
}

func (w *writer) update(chunk []rows.Row) error {
	width := len(w.Table.Columns)
	chunk, err := w.number(chunk, placeWidth+width)
	if err != nil {
		return err
	}
	updated := make([]rows.Row, len(chunk))
	for i, row := range chunk {
		updated[i] = row[placeWidth+width:][:width]
	}
	// The store is asked for the whole chunk's keys at once, and only if one of them changes.
	stored := make([][]rows.Row, len(w.keys))
	for i, row := range chunk {
		place := writeset.PlaceOf(row[:placeWidth])
		if !w.target.Shows(place) { // a join named it twice
			continue
		}
		err := w.replace(place, row[placeWidth:][:width], updated[i], func(k int) (_ rows.Row, err error) {
			if stored[k] == nil {
				if stored[k], err = w.keys[k].Stored(updated); err != nil {
					return nil, err
				}
			}
			return stored[k][i], nil
		})
		if err != nil {
			return err
		}
		w.wrote(row[placeWidth+width:])
	}
	return nil
}

// replace gives a row a new form. stored gives the committed row that has the new form's value of a key.
func (w *writer) replace(place writeset.Place, old, row rows.Row, stored func(key int) (rows.Row, error)) error {
	if err := w.rules.Check(row); err != nil {
		return err
	}
	origin, err := w.target.Remove(place, old)
	if err != nil {
		return err
	}
	for k, key := range w.keys {
		if !key.Differs(old, row) {
			continue
		}
		holder, err := stored(k)
		if err == nil {
			holder, err = key.Holder(row, holder)
		}
		if err != nil {
			return err
		}
		if holder != nil {
			return database.Duplicate(w.Table, key.Index, row)
		}
	}
	return w.target.Put(row, origin)
}
