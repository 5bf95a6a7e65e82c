package main

import (
	"fmt"
	"maps"
	"net"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"go.yaml.in/yaml/v3"

	"tributary/internal/release"
	"tributary/testsql/process"
)

const projectRoot = "../.."

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func projectFile(t *testing.T, name string) string {
	text, err := os.ReadFile(filepath.Join(projectRoot, name))
	must(t, err)
	return string(text)
}

// freePorts replaces each port, after its colon, by one that nothing listens on.
func freePorts(t *testing.T, ports ...string) *strings.Replacer {
	var pairs []string
	for _, port := range ports {
		_, free, err := net.SplitHostPort(process.FreeAddress(t))
		must(t, err)
		pairs = append(pairs, ":"+port, ":"+free)
	}
	return strings.NewReplacer(pairs...)
}

// answer gives the first value of the last statement, or the error's text.
func answer(t *testing.T, url, sql string) (value string) {
	conn, err := pgconn.Connect(t.Context(), url)
	if err != nil {
		return err.Error()
	}
	defer func() { _ = conn.Close(t.Context()) }()
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil {
		return err.Error()
	}
	if last := results[len(results)-1]; len(last.Rows) > 0 {
		return string(last.Rows[0][0])
	}
	return ""
}

func TestTheComposeFileFormsANetwork(t *testing.T) {
	t.Parallel()
	var file struct {
		Services map[string]struct {
			Environment      map[string]string
			Volumes, Secrets []string
		}
	}
	must(t, yaml.Unmarshal([]byte(projectFile(t, "deploy/compose.yaml")), &file))
	var containers []*container
	for _, name := range slices.Sorted(maps.Keys(file.Services)) {
		c, service := fromImage(t, name, name), file.Services[name]
		maps.Copy(c.environment, service.Environment)
		for _, volume := range service.Volumes {
			c.volumes = append(c.volumes, strings.Split(volume, ":")[1])
		}
		for _, secret := range service.Secrets {
			c.secrets = append(c.secrets, "/run/secrets/"+secret)
		}
		containers = append(containers, c)
	}
	outlastMoves(t, containers)
}

// statefulSet is the part of one that decides how its nodes start.
type statefulSet struct {
	Metadata struct{ Name string }
	Spec     struct {
		Replicas    int
		ServiceName string `yaml:"serviceName"`
		Template    struct {
			Spec struct{ Containers []podContainer }
		}
	}
}

type podContainer struct {
	Env []struct {
		Name, Value string
		From        struct {
			Field struct {
				Path string `yaml:"fieldPath"`
			} `yaml:"fieldRef"`
		} `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number string `yaml:"containerPort"`
	}
	Readiness struct {
		Get struct{ Path, Port string } `yaml:"httpGet"`
	} `yaml:"readinessProbe"`
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
}

func TestTheKubernetesManifestsFormANetwork(t *testing.T) {
	t.Parallel()
	read := func(name string) (set statefulSet) {
		must(t, yaml.Unmarshal([]byte(projectFile(t, "deploy/kubernetes/"+name)), &set))
		return set
	}
	shared := read("node.yaml")
	var containers []*container
	for _, set := range []statefulSet{read("operator.yaml"), read("query.yaml")} {
		for i := range set.Spec.Replicas {
			name := fmt.Sprint(set.Metadata.Name, "-", i)
			c := fromImage(t, name, name+"."+shared.Spec.ServiceName)
			set.Spec.Template.Spec.Containers[0].applyTo(c)
			shared.Spec.Template.Spec.Containers[0].applyTo(c)
			containers = append(containers, c)
		}
	}
	outlastMoves(t, containers)
}

func (p podContainer) applyTo(c *container) {
	for _, v := range p.Env {
		c.environment[v.Name] = map[string]string{"": v.Value, "metadata.name": c.name, "status.podIP": ownAddress}[v.From.Field.Path]
	}
	c.healthPort, c.healthPath = "", p.Readiness.Get.Path
	for _, port := range p.Ports {
		if port.Name == p.Readiness.Get.Port {
			c.healthPort = port.Number
		}
	}
	for _, mount := range p.Mounts {
		switch mount.Name {
		case "data":
			c.volumes = append(c.volumes, mount.Path)
		case "secrets":
			c.secrets = []string{path.Join(mount.Path, "network.secret"), path.Join(mount.Path, "admin.password")}
		}
	}
}

// outlastMoves takes two operators and a query node through what engines do to containers.
func outlastMoves(t *testing.T, containers []*container) {
	var query *container
	var operators []*container
	for _, c := range containers {
		if c.environment["TRIBUTARY_ROLE"] == "operator" {
			operators = append(operators, c)
		} else {
			query = c
		}
	}
	m, given := newMachine(t), 1
	startAll := func() {
		// No name resolves yet, or each gives the address of the last container that had it.
		for _, c := range containers {
			given++
			m.start(c, fmt.Sprint("127.0.0.", given))
		}
		m.announce(containers...)
	}
	ask := func(sql string) string { return answer(t, m.url(query, m.password), sql) }
	await := func(sql, want string) {
		t.Helper()
		process.Await(t, sql+" to give "+want, func() bool { return ask(sql) == want })
	}

	startAll()
	await("select count(*) from tributary.nodes where alive", "3")
	if got := answer(t, m.url(query, "admin"), "select 1"); !strings.Contains(got, "28P01") {
		t.Errorf("a wrong password gives %s", got)
	}
	first, second := operators[0], operators[1]
	for _, sql := range []string{"create table t (n int)",
		"set tributary.cluster = '" + first.name + "'; insert into t values (1)",
		"set tributary.cluster = '" + second.name + "'; insert into t values (10)"} {
		if got := ask(sql); got != "" {
			t.Fatalf("%s gives %s", sql, got)
		}
	}
	const sum = "select sum(n) from t"
	await(sum, "11")

	m.stop(first, second)
	m.start(second, first.address)
	for _, sql := range []string{sum, "get rows count", "run client (" + first.name + ") get status",
		"set tributary.cluster = '" + first.name + "'; insert into t values (100)"} {
		if got := ask(sql); !strings.Contains(got, "57P03") || !strings.Contains(got, first.name) {
			t.Errorf("while %s is away and %s has its address, %s gives %q", first.name, second.name, sql, got)
		}
	}

	m.stop(second, query)
	startAll()
	await(sum, "11")
}

func TestTheImageIsOfThisRelease(t *testing.T) {
	for file, line := range map[string]string{"deploy/compose.yaml": "image: tributary:", "deploy/kubernetes/kustomization.yaml": "newTag: "} {
		if !strings.Contains(projectFile(t, file), line+release.Number+"\n") {
			t.Errorf("%s lacks %s%s", file, line, release.Number)
		}
	}
}

func TestTheFourNodesOfMakeUpFormANetwork(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"curl", "ps"} {
		if _, err := exec.LookPath(tool); err != nil && os.Getenv("CI") != "true" {
			t.Skip("install curl and procps:", err)
		}
	}
	folder, roles := t.TempDir(), []string{"query", "publisher", "operator", "master"}
	files, ports := map[string]string{}, []string{}
	for _, role := range roles {
		files[role] = projectFile(t, "deploy/local/"+role+".env")
		for _, listener := range regexp.MustCompile(`_(?:PG|HTTP|PEER)=.*:(\d+)`).FindAllStringSubmatch(files[role], -1) {
			ports = append(ports, listener[1])
		}
	}
	free := freePorts(t, ports...)
	must(t, os.MkdirAll(folder+"/deploy/local", 0o700))
	for role, text := range files {
		must(t, os.WriteFile(folder+"/deploy/local/"+role+".env", []byte(free.Replace(text)), 0o600))
	}
	script, err := filepath.Abs(projectRoot + "/deploy/local/node.sh")
	must(t, err)
	self, err := os.Executable()
	must(t, err)
	run := func(args, want string, succeeds bool, environment ...string) {
		t.Helper()
		cmd := exec.Command(script, strings.Fields(args)...)
		cmd.Dir, cmd.Env = folder, append(environment, "PATH="+os.Getenv("PATH"), "PROGRAM="+self, asProgram+"=1")
		if output, err := cmd.CombinedOutput(); (err == nil) != succeeds || !strings.Contains(string(output), want) {
			t.Errorf("%s gives %v: %s", args, err, output)
		}
	}
	defer run("down", "The master node has stopped", true)

	run("up", "add TYPE=master", false)
	run("up operater", `no node of type "operater"`, false)
	run("up master", "--log-level", false, "TRIBUTARY_LOG_LEVEL=loud")
	for _, role := range roles {
		run("up "+role, "is up", true)
	}
	run("up query", "already running", true)
	run("logs operator", "node=operator1", true)
	process.Await(t, "the four to meet", func() bool {
		return answer(t, free.Replace("postgres://admin@127.0.0.1:32432/postgres"), "select count(*) from tributary.nodes where alive") == strconv.Itoa(len(roles))
	})
}
