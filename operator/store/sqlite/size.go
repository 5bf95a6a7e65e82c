package sqlite

// pagesOf visits every page, one to a row so that it can be interrupted. With "temp." no user's table hides dbstat.
const pagesOf = "SELECT coalesce(sum(pgsize), 0) FROM temp.dbstat WHERE name = ?1"

func (s *session) Size(name string) (int64, error) { return s.askNumber(pagesOf, text(name)) }

func (s *session) TotalSize() (int64, error) {
	pages, err := s.askNumber("PRAGMA page_count")
	if err != nil {
		return 0, err
	}
	size, err := s.askNumber("PRAGMA page_size")
	return pages * size, err
}

func (s *session) askNumber(sql string, args ...argument) (int64, error) {
	found, err := s.ask(sql, oneNumber, args...)
	if err != nil {
		return 0, err
	}
	return found[0][0].Int(), nil
}
