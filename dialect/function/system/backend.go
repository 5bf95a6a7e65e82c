package system

import (
	"math"
	"time"

	"tributary/dialect/function"
	"tributary/dialect/pgerr"
	"tributary/dialect/types"
)

// backends are the functions that act on sessions.
func backends() []*function.Function {
	terminate := changing("pg_terminate_backend", function.Of(types.Int4, types.Int8), types.Bool, terminateBackend)
	terminate.Defaults = []string{"0"}
	return []*function.Function{
		changing("pg_cancel_backend", function.Of(types.Int4), types.Bool, cancelBackend),
		terminate,
		// Pools call it to clean a connection. No advisory lock can be taken, so none is ever held.
		changing("pg_advisory_unlock_all", nil, types.Void, func(*function.Call, []types.Value) (types.Value, error) { return types.NewStr(""), nil }),
	}
}

func cancelBackend(c *function.Call, args []types.Value) (types.Value, error) {
	signalled, err := c.Session.Cancel(int32(args[0].Int()))
	return types.NewBool(signalled), err
}

func terminateBackend(c *function.Call, args []types.Value) (types.Value, error) {
	wait := args[1].Int()
	if wait < 0 {
		return types.Null, pgerr.New(pgerr.NumericValueOutOfRange, `"timeout" must not be negative`)
	}
	ended, err := c.Session.Terminate(c.Context, int32(args[0].Int()), time.Duration(min(wait, math.MaxInt32))*time.Millisecond)
	return types.NewBool(ended), err
}
