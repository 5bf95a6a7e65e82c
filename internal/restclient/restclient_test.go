package restclient

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestAnAddressBeyondLoopbackMeansHTTPS(t *testing.T) {
	for address, want := range map[string]string{
		"127.0.0.1:1": "http://127.0.0.1:1", "[::1]:1": "http://[::1]:1", "localhost:1": "http://localhost:1",
		"0.0.0.0:1": "http://localhost:1", "[::]:1": "http://localhost:1",
		"192.0.2.1:1": "https://192.0.2.1:1", "ann:secret@north.test:1": "https://north.test:1", "http://north.test:1": "http://north.test:1",
	} {
		if got, _, err := (Config{Address: address}).Open(); got != want {
			t.Errorf("%s gives %q, %v", address, got, err)
		}
	}
}

func TestWhichPasswordIsSent(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		user, password, _ := r.BasicAuth()
		// It is not followed.
		http.Redirect(w, r, fmt.Sprintf("/%s-%s", user, password), http.StatusFound)
	}))
	defer server.Close()
	host := strings.TrimPrefix(server.URL, "http://")
	for want, c := range map[string]Config{
		"/admin-own": {Address: host, AdminPassword: "own"},
		"/ann-":      {Address: host, User: "ann", AdminPassword: "own"},
		"/ann-url":   {Address: "ann:url@" + host},
		"/bob-flag":  {Address: "ann:url@" + host, User: "bob", Password: "flag"},
	} {
		url, client, err := c.Open()
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Get(url)
		if err != nil {
			t.Fatal(err)
		}
		if got := response.Header.Get("Location"); response.Body.Close() != nil || got != want {
			t.Errorf("%+v sends %s", c, got)
		}
	}
}
