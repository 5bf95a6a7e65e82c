// Package certificate has the certificate that a node shows to clients, and the TLS settings with which it is a client itself.
// Those between nodes come from the network's secret, and are not here.
package certificate

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"os"
	"sync"
)

// Source gives the certificate to show now.
type Source func() *tls.Certificate

// ServerConfig is for a server that shows the source's certificate.
func (s Source) ServerConfig() *tls.Config {
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s(), nil }}
}

// FromFiles reads a chain and its key, and reads them again when they change. While they do not fit each other,
// as in the middle of a renewal, the last pair stays.
func FromFiles(chainFile, keyFile string, log *slog.Logger) (Source, error) {
	seen := [2]version{versionOf(chainFile), versionOf(keyFile)}
	current, err := load(chainFile, keyFile)
	if err != nil {
		return nil, err
	}
	var mu sync.Mutex
	return func() *tls.Certificate {
		mu.Lock()
		defer mu.Unlock()
		if now := [2]version{versionOf(chainFile), versionOf(keyFile)}; now != seen {
			seen = now
			if renewed, err := load(chainFile, keyFile); err != nil {
				log.Warn("keeping the last TLS certificate", "error", err)
			} else {
				current = renewed
			}
		}
		return current
	}, nil
}

type version struct{ modified, size int64 }

func versionOf(path string) version {
	info, err := os.Stat(path)
	if err != nil {
		return version{}
	}
	return version{info.ModTime().UnixNano(), info.Size()}
}

func load(chainFile, keyFile string) (*tls.Certificate, error) {
	pair, err := tls.LoadX509KeyPair(chainFile, keyFile)
	if err != nil {
		return nil, fmt.Errorf("cannot use the certificate in %s with the key in %s: %w", chainFile, keyFile, err)
	}
	return &pair, nil
}

// Client names a client's PEM files. Each may be empty.
type Client struct {
	// Authorities vouch for the server, in place of the system's.
	Authorities string
	// Chain and Key are for a server that asks who the client is.
	Chain, Key string
}

// Config reads the files.
func (c Client) Config() (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if c.Authorities != "" {
		text, err := os.ReadFile(c.Authorities)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(text) {
			return nil, fmt.Errorf("%s holds no certificate in PEM form", c.Authorities)
		}
	}
	if c.Chain != "" {
		own, err := load(c.Chain, c.Key)
		if err != nil {
			return nil, err
		}
		config.Certificates = []tls.Certificate{*own}
	}
	return config, nil
}
