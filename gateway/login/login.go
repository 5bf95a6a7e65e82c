// Package login says who a client is. The wire protocol and HTTP share one Gate, and so one count of failures.
// Nothing that a client is told, before it has proved a password, depends on whether its name exists.
package login

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"log/slog"
	"net/netip"
	"slices"
	"sync/atomic"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/internal/scram"
)

// rememberedPasswords is how many users' passwords can be checked again without the cost of the first time.
const rememberedPasswords = 4096

// Config is what a Gate knows. The zero Config takes every loopback client for the administrator.
type Config struct {
	AdminPassword string
	// Lookup is access.Lookup in the ledger as it is now.
	Lookup func(name string) (user access.User, verifier string, found bool)
	// ClearTextFrom are the networks, besides loopback, whose clients need no TLS.
	ClearTextFrom []netip.Prefix
	// DecoyKey makes up the salts of names that do not exist. A real salt is the same at every node and after
	// a restart, so this should be too, and strangers must not know it.
	DecoyKey func() []byte
	Log      *slog.Logger
}

// Client is where a login comes from.
type Client struct {
	Address   netip.Addr
	Encrypted bool
	// Door is for the log.
	Door string
}

func (c Client) address() netip.Addr { return c.Address.Unmap().WithZone("") }

// Gate checks logins. Any number of goroutines may use it.
type Gate struct {
	config Config
	// admin is the verifier of the admin password, if there is one.
	admin    string
	throttle throttle
	// accepted has, by verifier, the digest under digestKey of the password that it last accepted.
	accepted  *lru.Cache[string, []byte]
	digestKey []byte
	// lastTurnedAway is the second in which Admit last logged.
	lastTurnedAway atomic.Int64
}

// NewGate makes a gate that has seen no failure.
func NewGate(c Config) *Gate {
	if c.Log == nil {
		c.Log = slog.Default()
	}
	if c.Lookup == nil {
		c.Lookup = func(string) (user access.User, verifier string, found bool) { return }
	}
	if c.DecoyKey == nil {
		c.DecoyKey = func() []byte { return nil }
	}
	g := &Gate{config: c, digestKey: []byte(rand.Text())}
	g.accepted, _ = lru.New[string, []byte](rememberedPasswords) // The size is positive.
	if c.AdminPassword != "" {
		g.admin = scram.New(c.AdminPassword).String()
	}
	return g
}

// Unlocked says that the node has no admin password.
func (g *Gate) Unlocked() bool { return g.admin == "" }

// Admit refuses a client that may not even try a password.
func (g *Gate) Admit(c Client) error {
	var refusal *pgerr.Error
	switch address := c.address(); {
	case address.IsLoopback():
		return nil
	case g.Unlocked():
		refusal = pgerr.New(pgerr.InvalidAuthorizationSpecification, "a node with no admin password serves only its own machine")
	case c.Encrypted || slices.ContainsFunc(g.config.ClearTextFrom, func(p netip.Prefix) bool { return p.Contains(address) }):
		return nil
	default:
		refusal = pgerr.New(pgerr.InvalidAuthorizationSpecification, "a client at %s must use TLS", address).
			WithHint("Connect with https:// or sslmode=require. For a device that cannot, start the node with --clear-text-from and the device's address.")
	}
	if now := time.Now().Unix(); g.lastTurnedAway.Swap(now) != now {
		g.config.Log.Warn("login refused", "door", c.Door, "reason", refusal.Message)
	}
	return refusal
}

// Claim is a client's word for who it is.
type Claim struct {
	gate   *Gate
	client Client
	name   string
	account
}

type account struct {
	user access.User
	// verifier is empty if no password is needed.
	verifier string
	// flaw, if there is one, is why the verifier is a decoy. Only the log shows it.
	flaw string
}

// Claim begins a login.
func (g *Gate) Claim(c Client, name string) (Claim, error) {
	if err := g.Admit(c); err != nil {
		return Claim{}, err
	}
	return Claim{g, c, name, g.account(name)}, nil
}

func (g *Gate) account(name string) account {
	if name == access.Admin.Name {
		return account{user: access.Admin, verifier: g.admin}
	}
	user, verifier, found := g.config.Lookup(name)
	// Every name pays for a decoy, so that the time taken tells nothing.
	decoy := scram.Decoy(digest(g.config.DecoyKey(), name)[:scram.SaltSize]).String()
	switch {
	case verifier != "":
		return account{user: user, verifier: verifier}
	case found:
		return account{verifier: decoy, flaw: "the user has no password, or may not log in"}
	case g.Unlocked():
		return account{user: access.AdminNamed(name)}
	}
	return account{verifier: decoy, flaw: "no such user"}
}

func digest(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))
	return mac.Sum(nil)
}

// Trusted gives the user, if the client needs no password.
func (c Claim) Trusted() (user access.User, ok bool) {
	if c.verifier != "" {
		return user, false
	}
	return c.user, true
}

// Verifier is what the client's proof must fit.
func (c Claim) Verifier() scram.Verifier {
	v, err := scram.Parse(c.verifier)
	if err != nil {
		return scram.Decoy(make([]byte, scram.SaltSize))
	}
	return v
}

// Prove runs check when the client's turn has come, and gives the user if it succeeds.
func (c Claim) Prove(ctx context.Context, check func() bool) (access.User, error) {
	g, name := c.gate, clip(c.name)
	ok, err := g.throttle.try(ctx, c.client.address(), name, func() bool {
		// The password may have been changed while the client took its time.
		return check() && c.flaw == "" && g.account(c.name) == c.account
	})
	switch {
	case err != nil:
		return access.User{}, err
	case ok:
		return c.user, nil
	}
	reason := c.flaw
	if reason == "" {
		reason = "wrong password"
	}
	g.config.Log.Warn("login failed", "user", name, "client", c.client.address(), "door", c.client.Door, "reason", reason)
	return access.User{}, pgerr.New(pgerr.InvalidPassword, `password authentication failed for user "%s"`, name)
}

// Password logs in a client that has sent its password itself.
func (c Claim) Password(ctx context.Context, password string) (access.User, error) {
	if user, ok := c.Trusted(); ok {
		return user, nil
	}
	given := digest(c.gate.digestKey, password)
	return c.Prove(ctx, func() bool {
		if known, _ := c.gate.accepted.Get(c.verifier); hmac.Equal(known, given) {
			return true
		}
		ok := c.Verifier().Accepts(password)
		if ok {
			c.gate.accepted.Add(c.verifier, given)
		}
		return ok
	})
}
