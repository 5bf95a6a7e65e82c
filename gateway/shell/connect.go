package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"golang.org/x/term"

	"tributary/dialect/pgerr"
)

// patience bounds the requests that the shell makes for itself.
const patience = 10 * time.Second

// defaults are a node's own. They apply where neither the address nor the variable says otherwise.
var defaults = []struct{ key, variable, value string }{
	{"host", "PGHOST", "127.0.0.1"},
	{"port", "PGPORT", "32432"},
	{"user", "PGUSER", "admin"},
	{"dbname", "PGDATABASE", "postgres"},
	{"connect_timeout", "PGCONNECT_TIMEOUT", "10"},
	{"application_name", "PGAPPNAME", "tributary shell"},
}

func (c Config) connection() (*pgconn.Config, error) {
	address := c.Address
	if !strings.Contains(address, "://") {
		address = "postgres://" + address
	}
	u, err := url.Parse(address)
	if err != nil || u.Scheme != "postgres" && u.Scheme != "postgresql" {
		// The address is not repeated, as it may hold a password.
		return nil, errors.New("the address is neither HOST:PORT nor a postgres:// URL")
	}
	query := u.Query()
	password, _ := u.User.Password()
	given := map[string]string{
		"host":   cmp.Or(query.Get("host"), u.Hostname()),
		"port":   cmp.Or(query.Get("port"), u.Port()),
		"user":   cmp.Or(c.User, query.Get("user"), u.User.Username()),
		"dbname": cmp.Or(c.Database, query.Get("dbname"), strings.TrimPrefix(u.Path, "/")),
	}
	for _, d := range defaults {
		value := cmp.Or(given[d.key], query.Get(d.key))
		if value == "" && os.Getenv(d.variable) == "" && os.Getenv("PGSERVICE") == "" && !query.Has("service") {
			value = d.value
		}
		if value != "" {
			query.Set(d.key, value)
		}
	}
	config, err := pgconn.ParseConfig("postgres:///?" + strings.ReplaceAll(query.Encode(), "+", "%20"))
	if err != nil {
		return nil, fmt.Errorf("bad connection settings: %w", errors.Unwrap(err))
	}
	config.Password = cmp.Or(password, config.Password)
	return config, nil
}

// connect changes to another connection, and keeps the one it has if that fails.
func (s *shell) connect(ctx context.Context, config *pgconn.Config) error {
	conn, err := pgconn.ConnectConfig(ctx, config)
	var refusal *pgconn.PgError
	if errors.As(err, &refusal) && refusal.Code == string(pgerr.InvalidPassword) && s.conn == nil && isTerminal(os.Stdin) {
		if config.Password, err = askPassword(config.User); err == nil {
			conn, err = pgconn.ConnectConfig(ctx, config)
		}
	}
	switch {
	case errors.As(err, &refusal):
		s.report(refusal, "")
		return ErrReported
	case err != nil:
		if failure := new(net.OpError); errors.As(err, &failure) {
			err = failure.Err
		}
		return fmt.Errorf("cannot connect to %s: %w", net.JoinHostPort(config.Host, fmt.Sprint(config.Port)), err)
	}
	help, err := ask(ctx, conn, "help")
	if err != nil {
		_ = conn.Close(ctx)
		return fmt.Errorf("the server does not list its commands: %w", err)
	}
	if s.conn != nil {
		_ = s.conn.Close(ctx)
	}
	s.conn, s.config, s.vocabulary = conn, config, learn(help)
	return nil
}

func askPassword(user string) (string, error) {
	fmt.Fprintf(os.Stderr, "Password for %s: ", user)
	defer fmt.Fprintln(os.Stderr)
	password, err := term.ReadPassword(int(os.Stdin.Fd()))
	return string(password), err
}

// ask runs one small query of the shell's own.
func ask(ctx context.Context, conn *pgconn.PgConn, query string) (*pgconn.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	result := conn.ExecParams(ctx, query, nil, nil, nil, nil).Read()
	return result, result.Err
}
