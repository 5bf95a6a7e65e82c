package pgwire

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgproto3"

	"tributary/dialect/pgerr"
	"tributary/dialect/types"
	"tributary/gateway/session"
)

func (c *conn) parse(ctx context.Context, m *pgproto3.Parse) error {
	params := make([]types.Type, len(m.ParameterOIDs))
	for i, oid := range m.ParameterOIDs {
		t, known := types.ByOID(oid)
		if oid == 0 {
			t = types.Unknown
		} else if !known {
			return pgerr.Unsupported("the type with OID %d, of parameter $%d,", oid, i+1)
		}
		params[i] = t
	}
	if err := c.session.Prepare(ctx, m.Name, m.Query, params); err != nil {
		return err
	}
	c.out.send(&pgproto3.ParseComplete{})
	return nil
}

func (c *conn) bind(m *pgproto3.Bind) error {
	prepared, err := c.session.Prepared(m.PreparedStatement)
	if err != nil {
		return err
	}
	if n := len(m.ParameterFormatCodes); n > 1 && n != len(m.Parameters) {
		return violation("bind message has %d parameter formats but %d parameters", n, len(m.Parameters))
	}
	if len(m.Parameters) != len(prepared.Params) {
		return violation("bind message supplies %d parameters, but prepared statement %q requires %d", len(m.Parameters), m.PreparedStatement, len(prepared.Params))
	}
	if n := len(m.ResultFormatCodes); n > 1 && prepared.HasRows && n != len(prepared.Columns) {
		return violation("bind message has %d result formats but query has %d columns", n, len(prepared.Columns))
	}
	args, err := c.arguments(m, prepared.Params)
	if err != nil {
		return err
	}
	formats, err := readFormats(m.ResultFormatCodes)
	if err == nil {
		err = c.session.Bind(m.DestinationPortal, prepared, args, formats)
	}
	if err == nil {
		c.out.send(&pgproto3.BindComplete{})
	}
	return err
}

func (c *conn) arguments(m *pgproto3.Bind, params []types.Type) ([]types.Value, error) {
	formats, err := readFormats(m.ParameterFormatCodes)
	if err != nil {
		return nil, err
	}
	args, reading := make([]types.Value, len(params)), c.session.Types()
	for i, data := range m.Parameters {
		switch {
		case data == nil:
		case formats.Binary(i):
			args[i], err = types.DecodeBinary(params[i], data, reading)
		default:
			args[i], err = types.Parse(params[i], string(data), reading)
		}
		if err != nil {
			e := *pgerr.From(err)
			e.Where = fmt.Sprintf("portal %q parameter $%d", m.DestinationPortal, i+1)
			return nil, &e
		}
	}
	return args, nil
}

func readFormats(codes []int16) (session.Formats, error) {
	formats := make(session.Formats, len(codes))
	for i, code := range codes {
		if code != pgproto3.TextFormat && code != pgproto3.BinaryFormat {
			return nil, pgerr.New(pgerr.InvalidParameterValue, "unsupported format code: %d", code)
		}
		formats[i] = code == pgproto3.BinaryFormat
	}
	return formats, nil
}

func (c *conn) describe(m *pgproto3.Describe) error {
	var shape session.Shape
	switch m.ObjectType {
	case 'S':
		prepared, err := c.session.DescribePrepared(m.Name)
		if err != nil {
			return err
		}
		oids := make([]uint32, len(prepared.Params))
		for i, t := range prepared.Params {
			oids[i] = t.OID()
		}
		c.out.send(&pgproto3.ParameterDescription{ParameterOIDs: oids})
		shape = prepared.Shape
	case 'P':
		var err error
		if shape, err = c.session.DescribePortal(m.Name); err != nil {
			return err
		}
	default:
		return violation("invalid DESCRIBE message subtype %d", m.ObjectType)
	}
	if shape.HasRows {
		c.Describe(shape)
	} else {
		c.out.send(&pgproto3.NoData{})
	}
	return nil
}

func (c *conn) execute(ctx context.Context, m *pgproto3.Execute) error {
	suspended, err := c.session.Execute(ctx, m.Portal, int64(int32(m.MaxRows)), c.synced)
	if suspended {
		c.out.send(&pgproto3.PortalSuspended{})
	}
	return err
}

func (c *conn) close(m *pgproto3.Close) error {
	switch m.ObjectType {
	case 'S':
		c.session.ClosePrepared(m.Name)
	case 'P':
		c.session.ClosePortal(m.Name)
	default:
		return violation("invalid CLOSE message subtype %d", m.ObjectType)
	}
	c.out.send(&pgproto3.CloseComplete{})
	return nil
}
