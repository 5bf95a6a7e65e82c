package rest

import (
	"net"
	"net/http"
	"net/netip"
	"strings"

	"tributary/dialect/pgerr"
	"tributary/gateway/access"
	"tributary/gateway/login"
)

var crossOrigin = http.NewCrossOriginProtection()

// identify says who a request is from. Everything but /healthz is behind it.
func identify(gate *login.Gate, w http.ResponseWriter, r *http.Request) (user access.User, err error) {
	if err := checkPage(gate, r); err != nil {
		return user, err
	}
	address, _ := netip.ParseAddrPort(r.RemoteAddr) // any other kind is beyond loopback
	name, password, given := r.BasicAuth()
	if name == "" {
		name = access.Admin.Name
	}
	claim, err := gate.Claim(login.Client{Address: address.Addr(), Encrypted: r.TLS != nil, Door: "http"}, name)
	if err != nil {
		// 401 would have a browser ask for the password, and send it in clear text.
		return user, statusError{http.StatusForbidden, pgerr.From(err)}
	}
	if given || gate.Unlocked() {
		user, err = claim.Password(r.Context(), password)
	} else {
		err = pgerr.New(pgerr.InvalidPassword, "this node needs a user name and a password").
			WithHint("Send them by Basic authentication, as curl --user does.")
	}
	switch {
	case pgerr.Is(err, pgerr.InvalidPassword):
		w.Header().Set("WWW-Authenticate", `Basic realm="Tributary", charset="UTF-8"`)
	case pgerr.Is(err, pgerr.TooManyConnections):
		w.Header().Set("Retry-After", "10")
		err = statusError{http.StatusTooManyRequests, pgerr.From(err)}
	}
	return user, err
}

// checkPage keeps a foreign web page from using its visitor's place on loopback, or the password that the browser remembers.
func checkPage(gate *login.Gate, r *http.Request) error {
	followsLink := onlyReads(r) && r.URL.Path == "/" && r.Header.Get("Sec-Fetch-Mode") == "navigate" && r.Header.Get("Origin") == ""
	// The library lets every GET pass, so it is asked about a POST.
	if !followsLink && crossOrigin.Check(&http.Request{Method: http.MethodPost, Host: r.Host, URL: r.URL, Header: r.Header}) != nil {
		return pgerr.New(pgerr.InsufficientPrivilege, "a page of another origin may not send requests")
	}
	if !gate.Unlocked() {
		return nil
	}
	// A page can have its own name resolve to this address, though the browser would give it no password.
	host, _, err := net.SplitHostPort(r.Host)
	if err != nil {
		host = strings.Trim(r.Host, "[]")
	}
	if _, err := netip.ParseAddr(host); err != nil && host != "" && !strings.EqualFold(host, "localhost") {
		return pgerr.New(pgerr.InsufficientPrivilege, "a node with no password does not answer to the name %q", host).
			WithHint("Use its IP address, or localhost.")
	}
	return nil
}
