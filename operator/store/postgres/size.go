package postgres

import (
	"encoding/hex"

	"tributary/dialect/types"
	"tributary/operator/store"
)

func (s *session) Size(name string) (int64, error) {
	// In hexadecimal a name needs no escapes. One that was dropped since the snapshot began takes no space.
	relation := "convert_from(decode('" + hex.EncodeToString([]byte(qualified(name))) + "', 'hex'), 'UTF8')"
	return s.askNumber("SELECT coalesce(pg_table_size(to_regclass(" + relation + ")), 0)")
}

func (s *session) TotalSize() (int64, error) {
	return s.askNumber("SELECT pg_database_size(current_database())")
}

func (s *session) askNumber(sql string) (n int64, err error) {
	err = s.do(func() error {
		found, err := s.collect(sql, "", []store.Column{{Type: types.Int8}}, 1)
		if err == nil {
			n = found[0][0].Int()
		}
		return err
	})
	return n, err
}
