package main

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/miekg/dns"

	"tributary/internal/secret"
	"tributary/testsql/process"
)

// nameServer makes the program resolve names at that address, as a container does at its engine's.
const nameServer = "RESOLVE_NAMES_AT"

func init() {
	if address := os.Getenv(nameServer); address != "" {
		net.DefaultResolver = &net.Resolver{PreferGo: true, Dial: func(ctx context.Context, _, _ string) (net.Conn, error) {
			return new(net.Dialer).DialContext(ctx, "udp", address)
		}}
	}
}

// ownAddress stands, in a container's environment, for the address that it is given at its start.
const ownAddress = "<own address>"

// container is what Compose or Kubernetes adds to the image.
type container struct {
	name, hostName string
	args           []string
	environment    map[string]string
	// volumes are the folders that last, and secrets the files that are mounted.
	volumes, secrets []string
	healthPort       string
	healthPath       string

	address string
	running *exec.Cmd
}

// machine runs containers as processes: each has a loopback address for its own, and a folder for its root.
type machine struct {
	t        *testing.T
	root     string
	password string
	secret   string
	ports    *strings.Replacer
	dns      string
	names    sync.Map
}

func newMachine(t *testing.T) *machine {
	if listener, err := net.Listen("tcp", "127.0.0.2:0"); err != nil || listener.Close() != nil {
		t.Skip("this system has only one loopback address:", err)
	}
	m := &machine{t: t, root: t.TempDir(), password: secret.New(), secret: secret.New(), ports: freePorts(t, "32432", "32149", "32148")}
	socket, err := net.ListenPacket("udp", "127.0.0.1:0")
	must(t, err)
	m.dns = socket.LocalAddr().String()
	go func() { _ = dns.ActivateAndServe(nil, socket, m) }()
	t.Cleanup(func() { _ = socket.Close() })
	return m
}

func (m *machine) ServeDNS(w dns.ResponseWriter, query *dns.Msg) {
	reply, question := new(dns.Msg).SetReply(query), query.Question[0]
	reply.RecursionAvailable = true
	if address, known := m.names.Load(question.Name); !known {
		reply.Rcode = dns.RcodeNameError
	} else if question.Qtype == dns.TypeA {
		reply.Answer = []dns.RR{&dns.A{Hdr: dns.RR_Header{Name: question.Name, Rrtype: dns.TypeA, Class: dns.ClassINET}, A: net.ParseIP(address.(string))}}
	}
	_ = w.WriteMsg(reply)
}

// announce lets the containers' names resolve to where they are now.
func (m *machine) announce(containers ...*container) {
	for _, c := range containers {
		m.names.Store(c.hostName+".", c.address)
	}
}

// fromImage gives a container with the ENV, CMD and HEALTHCHECK of the Dockerfile.
func fromImage(t *testing.T, name, hostName string) *container {
	text := projectFile(t, "Dockerfile")
	c := &container{name: name, hostName: hostName, environment: map[string]string{}}
	for _, setting := range regexp.MustCompile(`(?m)^ENV (\w+)=(.*)$`).FindAllStringSubmatch(text, -1) {
		c.environment[setting[1]] = setting[2]
	}
	must(t, json.Unmarshal([]byte(regexp.MustCompile(`(?m)^CMD (.*)$`).FindStringSubmatch(text)[1]), &c.args))
	health := regexp.MustCompile(`(?m)^HEALTHCHECK .*"http://127.0.0.1:(\d+)(.*)"`).FindStringSubmatch(text)
	c.healthPort, c.healthPath = health[1], health[2]
	return c
}

// start returns once the container's own check of its health passes.
func (m *machine) start(c *container, address string) {
	t, root := m.t, filepath.Join(m.root, c.name)
	for _, path := range c.secrets {
		must(t, os.MkdirAll(filepath.Dir(root+path), 0o700))
		must(t, os.WriteFile(root+path, []byte(map[string]string{"network.secret": m.secret, "admin.password": m.password}[filepath.Base(path)]), 0o600))
	}
	settings := c.environment
	if len(c.volumes) != 1 || !strings.HasPrefix(settings["TRIBUTARY_DATA"], c.volumes[0]+"/") {
		t.Fatalf("%s keeps its data in %s, and its volumes are %v", c.name, settings["TRIBUTARY_DATA"], c.volumes)
	}
	environment := []string{nameServer + "=" + m.dns}
	for name, value := range settings {
		if strings.HasPrefix(value, "/") {
			value = root + value
		}
		environment = append(environment, name+"="+strings.NewReplacer("0.0.0.0", address, ownAddress, address).Replace(m.ports.Replace(value)))
	}
	running := program(t, environment, c.args...)
	running.Stderr = t.Output()
	must(t, running.Start())
	t.Cleanup(func() { _ = running.Wait() })
	c.address, c.running = address, running
	process.Await(t, c.name+" to be healthy", func() bool {
		response, err := http.Get("http://" + address + m.ports.Replace(":"+c.healthPort) + c.healthPath)
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusOK
	})
}

func (m *machine) stop(containers ...*container) {
	for _, c := range containers {
		must(m.t, c.running.Process.Signal(syscall.SIGTERM))
	}
	for _, c := range containers {
		must(m.t, c.running.Wait())
	}
}

func (m *machine) url(c *container, password string) string {
	return fmt.Sprintf("postgres://admin:%s@%s%s/postgres?sslmode=require", password, c.address, m.ports.Replace(":32432"))
}
