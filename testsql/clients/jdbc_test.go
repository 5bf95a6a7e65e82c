package clients

import (
	"context"
	"os/exec"
	"testing"
	"time"

	"tributary/testsql/jdbc"
)

func TestJDBC(t *testing.T) {
	program := jdbc.Compile(t, "testdata/jdbc")
	compare(t, func(s side) string {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		// The optimizing compiler costs a short program more than it gives.
		return output(t, exec.CommandContext(ctx, "java", "-XX:TieredStopAtLevel=1", "-cp", program, "Account", jdbc.URL(s.url)))
	})
}
