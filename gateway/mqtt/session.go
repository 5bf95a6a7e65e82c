package mqtt

import (
	"context"
	"errors"
	"time"

	"tributary/dialect/pgerr"
)

// establish gives a connection whose subscriptions the broker has taken, or nil for a client without one.
func establish(ctx context.Context, d definition, how beginning) (*connection, error) {
	if d.posted() {
		return nil, nil
	}
	// The old session is dropped by a connection of its own, as mosquitto 2.0 does not save one that began with a clean start.
	if how == firstSession {
		if err := endSession(ctx, d); err != nil {
			return nil, err
		}
	}
	c, err := connect(ctx, d, how)
	if err != nil {
		return nil, err
	}
	c.subscribe(d.Topics, how)
	select {
	case err = <-c.subscribed:
	case <-time.After(patience):
		err = errors.New("it did not answer in time")
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		return c, nil
	}
	if c.close(); how == firstSession {
		_ = endSession(context.WithoutCancel(ctx), d) // the first error says more
	}
	return nil, pgerr.New(pgerr.ConnectionFailure, "cannot subscribe at the broker %s: %v", d.address(), err)
}

func endSession(ctx context.Context, d definition) error {
	c, err := connect(ctx, d, noSession)
	if err == nil {
		c.close()
	}
	return err
}
