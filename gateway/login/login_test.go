package login

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/netip"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/scram"
)

// fixture is a gate whose ledger has ann, and mute, who cannot log in.
type fixture struct {
	*Gate
	verifiers map[string]string
	log       bytes.Buffer
}

func newFixture(c Config) *fixture {
	f := &fixture{verifiers: map[string]string{"ann": scram.New("ann's").String(), "mute": ""}}
	c.Log = slog.New(slog.NewTextHandler(&f.log, nil))
	c.Lookup = func(name string) (access.User, string, bool) {
		verifier, found := f.verifiers[name]
		return access.User{Name: name, ID: "id of " + name}, verifier, found
	}
	f.Gate = NewGate(c)
	return f
}

func from(address string) Client {
	return Client{Address: netip.MustParseAddr(address), Encrypted: true}
}

// logIn gives the user's ID, or the error's code.
func (f *fixture) logIn(c Client, name, password string) string {
	claim, err := f.Claim(c, name)
	var user access.User
	if err == nil {
		user, err = claim.Password(context.Background(), password)
	}
	if err != nil {
		return string(pgerr.From(err).Code)
	}
	return user.ID
}

func TestWhoGetsIn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unlocked := newFixture(Config{})
		locked := newFixture(Config{AdminPassword: "admin's", ClearTextFrom: []netip.Prefix{netip.MustParsePrefix("192.0.2.0/28")}})
		plain := func(address string) Client { return Client{Address: netip.MustParseAddr(address)} }
		local, admin := plain("127.0.0.1"), access.Admin.ID
		for _, c := range []struct {
			*fixture
			client               Client
			name, password, want string
		}{
			{unlocked, local, "admin", "", admin},
			{unlocked, plain("::1"), "anyone", "anything", admin},
			{unlocked, local, "ann", "", "28P01"},
			{unlocked, local, "ann", "ann's", "id of ann"},
			{unlocked, local, "mute", "", "28P01"},
			{unlocked, from("192.0.2.1"), "admin", "", "28000"},
			{unlocked, Client{}, "admin", "", "28000"},
			{locked, local, "admin", "", "28P01"},
			{locked, local, "admin", "admin's", admin},
			{locked, local, "admin", "ann's", "28P01"},
			{locked, local, "anyone", "admin's", "28P01"},
			{locked, local, "ann", "admin's", "28P01"},
			{locked, from("192.0.2.16"), "ann", "ann's", "id of ann"},
			{locked, plain("192.0.2.16"), "ann", "ann's", "28000"},
			{locked, plain("192.0.2.15"), "ann", "ann's", "id of ann"},
			{locked, plain("::ffff:192.0.2.15"), "ann", "ann's", "id of ann"},
			{locked, plain("192.0.2.15"), "ann", "", "28P01"},
		} {
			if got := c.logIn(c.client, c.name, c.password); got != c.want {
				t.Errorf("%+v as %s with %q (unlocked: %t) gives %s, want %s", c.client, c.name, c.password, c.Unlocked(), got, c.want)
			}
		}
		log := locked.log.String()
		if !strings.Contains(log, `msg="login failed" user=anyone client=127.0.0.1`) || !strings.Contains(log, "must use TLS") || strings.Contains(log, "'s") {
			t.Errorf("the log has:\n%s", log)
		}
	})
}

func TestAnOldPasswordStopsWorking(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f, client := newFixture(Config{}), from("::1")
		got := f.logIn(client, "ann", "ann's")
		begun, _ := f.Claim(client, "ann")
		f.verifiers["ann"] = scram.New("new").String()
		if got += ", " + f.logIn(client, "ann", "ann's") + ", " + f.logIn(client, "ann", "new"); got != "id of ann, 28P01, id of ann" {
			t.Error(got)
		}
		if _, err := begun.Password(t.Context(), "ann's"); !pgerr.Is(err, pgerr.InvalidPassword) {
			t.Errorf("a login that began before the change gives %v", err)
		}
	})
}

func TestAMissingNameLooksLikeAUser(t *testing.T) {
	// What a client sees of a verifier: its iterations and salt.
	shown := func(key, name string) string {
		claim, _ := newFixture(Config{AdminPassword: "p", DecoyKey: func() []byte { return []byte(key) }}).Claim(from("::1"), name)
		return strings.Split(claim.Verifier().String(), "$")[1]
	}
	user, decoy := shown("key", "ann"), shown("key", "bob")
	if len(decoy) != len(user) || decoy[:5] != user[:5] || decoy != shown("key", "bob") || decoy == shown("key", "cy") || decoy == shown("other", "bob") {
		t.Errorf("a user shows %s, and a missing name %s", user, decoy)
	}
}

func took(f func()) time.Duration {
	start := time.Now()
	f()
	return time.Since(start)
}

func TestFailuresSlowOnlyTheirOwnNameAndSource(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(Config{AdminPassword: "admin's"})
		wait := func(address, name, password, want string) time.Duration {
			return took(func() {
				if got := f.logIn(from(address), name, password); got != want {
					t.Errorf("%s at %s gives %s, want %s", name, address, got, want)
				}
			})
		}
		for _, name := range []string{"nobody", "ann"} {
			var waits []time.Duration
			for i := range 8 {
				waits = append(waits, wait(fmt.Sprint("2001:db8::", i), name, "wrong", "28P01"))
			}
			if got := fmt.Sprint(waits); got != "[0s 100ms 200ms 400ms 800ms 1.6s 2s 2s]" {
				t.Errorf("%s waits %s", name, got)
			}
		}
		waits := []time.Duration{
			wait("2001:db8:0:1::1", "ann", "ann's", "id of ann"), wait("2001:db8::1", "admin", "admin's", access.Admin.ID),
			wait("2001:db8::1", "ann", "ann's", "id of ann"), wait("2001:db8::1", "ann", "ann's", "id of ann"),
			// A success does not give a guesser a fresh start, and time does.
			wait("2001:db8::1", "ann", "wrong", "28P01"), wait("2001:db8::1", "ann", "wrong", "28P01"),
		}
		time.Sleep(memory + time.Second)
		waits = append(waits, wait("2001:db8::1", "ann", "wrong", "28P01"), wait("2001:db8::1", "ann", "wrong", "28P01"))
		if got := fmt.Sprint(waits); got != "[0s 0s 2s 0s 0s 2s 0s 100ms]" || len(f.throttle.lanes) != 1 {
			t.Errorf("the waits are %s, and %d lanes are kept", got, len(f.throttle.lanes))
		}
	})
}

func TestTriesAtOnceAreNoFaster(t *testing.T) {
	// In longestWait a lane has time for 15 tries.
	for names, want := range map[int]int64{1: 15, 100: 15 * (namesPerSource + 1)} {
		synctest.Test(t, func(t *testing.T) {
			var th throttle
			var checked, busy atomic.Int64
			var tries sync.WaitGroup
			for i := range 2000 {
				tries.Go(func() {
					_, err := th.try(t.Context(), netip.MustParseAddr("192.0.2.1"), fmt.Sprint(i%names), func() bool { checked.Add(1); return false })
					if pgerr.Is(err, pgerr.TooManyConnections) {
						busy.Add(1)
					}
				})
			}
			tries.Wait()
			if checked.Load() != want || busy.Load() != 2000-want {
				t.Errorf("with %d names %d were checked, want %d, and %d turned away", names, checked.Load(), want, busy.Load())
			}
		})
	}
}

func TestTheThrottleIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var th throttle
		for i := range maxLanes + 5 {
			_, _ = th.try(t.Context(), netip.AddrFrom4([4]byte{10, byte(i >> 16), byte(i >> 8), byte(i)}), "ann", func() bool { return false })
		}
		if len(th.lanes) != maxLanes+1 {
			t.Errorf("%d lanes are kept", len(th.lanes))
		}
	})
}

func BenchmarkPassword(b *testing.B) {
	f, client := newFixture(Config{AdminPassword: "p"}), from("192.0.2.1")
	for _, kind := range []string{"first", "repeated"} {
		b.Run(kind, func(b *testing.B) {
			for b.Loop() {
				if kind == "first" {
					f.accepted.Purge()
				}
				if got := f.logIn(client, "ann", "ann's"); got != "id of ann" {
					b.Fatal(got)
				}
			}
		})
	}
}
