package session

import (
	"context"

	"tributary/dialect/rows"
	"tributary/gateway/copyformat"
	"tributary/gateway/fanout"
	"tributary/planner/plan"
)

func (x *execution) copyFrom(st *plan.CopyFrom) (tag string, err error) {
	if err := x.refuseIfReadOnly("COPY FROM"); err != nil {
		return "", err
	}
	s := x.statement()
	p, err := x.planWrite(s, st.Insert)
	if err != nil {
		return "", err
	}
	// The reading of the client must end before anything else uses the connection.
	reading, stop := context.WithCancel(x.env.Context)
	defer stop()
	data, err := x.client.CopyIn(reading, st.Format.Encoding == plan.CopyBinary, len(st.Fields))
	if err != nil {
		return "", err
	}
	parser := copyformat.NewReader(data, st.Format, st.Insert.Write.Table.Name, st.Fields, x.env.Types())
	copied := fanout.Merge(stop, parser)
	defer copied.Close()
	written, err := x.runWrite(s, p, fanout.WriteOptions{Alone: x.alone, Copied: copied})
	if err != nil && !st.Filtered {
		err = parser.Locate(err)
	}
	return withCount("COPY", written.Count), err
}

func (x *execution) copyTo(st *plan.CopyTo) (tag string, err error) {
	reader, err := x.query(st.Query)
	if err != nil {
		return "", err
	}
	defer reader.Close()
	fields := plan.Fields(st.Query.Output())
	out, err := x.client.CopyOut(st.Format.Encoding == plan.CopyBinary, len(fields))
	if err != nil {
		return "", err
	}
	printer := copyformat.NewWriter(st.Format, fields, x.env.Types())
	line, count := printer.AppendHeader(nil), int64(0)
	send := func() (err error) {
		if len(line) > 0 {
			_, err = out.Write(line)
			line = line[:0]
		}
		return err
	}
	// Some clients expect the binary header in one message with the first row, as PostgreSQL sends it.
	if st.Format.Encoding != plan.CopyBinary {
		if err := send(); err != nil {
			return "", err
		}
	}
	err = rows.Each(reader, func(chunk []rows.Row) error {
		for _, row := range chunk {
			line = printer.AppendRow(line, row)
			if err := send(); err != nil {
				return err
			}
		}
		count += int64(len(chunk))
		return context.Cause(x.env.Context)
	})
	if err != nil {
		return "", err
	}
	line = printer.AppendTrailer(line)
	if err := send(); err != nil {
		return "", err
	}
	return withCount("COPY", count), out.Close()
}
