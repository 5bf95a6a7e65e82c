package manual

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"tributary/internal/pgtest"
	"tributary/internal/waittest"
	"tributary/testsql/process"
)

func TestMain(m *testing.M) { os.Exit(process.Main(m)) }

func TestReadme(t *testing.T) { follow(t, "README.md", "make", "psql") }

func TestTutorial(t *testing.T) {
	follow(t, "docs/tutorial.md", "make", "psql", "curl", "mosquitto", "mosquitto_pub")
}

func TestFromAnyLog(t *testing.T) { follow(t, "docs/from-anylog.md", "psql", "curl", "sqlite3") }

// reader follows a page, in a folder that stands for a checkout in which the program has been built.
type reader struct {
	t            *testing.T
	folder, home string
	environment  []string
	// ports has the free port that stands for each of the page's.
	ports      map[string]string
	bash, psql *terminal
}

func follow(t *testing.T, path string, programs ...string) {
	t.Parallel()
	steps := readPage(t, path).steps(t)
	if len(steps) == 0 {
		t.Fatal("the page has no commands")
	}
	r := newReader(t, programs)
	for _, s := range steps {
		typed, want := r.exchangePorts(s.typed), r.exchangePorts(s.printed)
		var limit time.Duration
		if s.manner == "eventually" {
			limit = patience
		}
		waittest.Succeeds(t, limit, fmt.Sprintf("%s:%d", path, s.line), func() error {
			if got := r.take(s, typed); !shows(want, got) {
				return fmt.Errorf("\n%s\nprints\n%s\nand the page shows\n%s", typed, got, want)
			}
			return nil
		})
	}
}

var defaultAddress = regexp.MustCompile(`--(pg|http|peer)="(.+?)"`)

func newReader(t *testing.T, programs []string) *reader {
	t.Helper()
	for _, name := range programs {
		if _, err := exec.LookPath(name); err != nil {
			if _, err := exec.LookPath("/usr/sbin/" + name); err != nil {
				pgtest.Missing(t, name)
			}
		}
	}
	r := &reader{t: t, folder: t.TempDir(), home: t.TempDir(), ports: map[string]string{}}
	program := process.Program(t)
	makefile, err := filepath.Abs(filepath.Join(root, "Makefile"))
	r.check(err)
	r.check(os.Symlink(makefile, filepath.Join(r.folder, "Makefile")))
	r.check(os.Mkdir(filepath.Join(r.folder, "bin"), 0o700))
	r.check(os.Symlink(program, filepath.Join(r.folder, "bin", "tributary")))
	r.check(os.Symlink(program, filepath.Join(r.home, "tributary")))
	r.environment = []string{"PATH=" + r.home + ":" + os.Getenv("PATH") + ":/usr/sbin", "HOME=" + r.home, "TMPDIR=" + r.home,
		"LC_ALL=C.UTF-8", "GO=true", "MAKEFLAGS=--silent", "PGHOST=" + r.home}

	// What a command leaves to a default goes to the stand-in for that default, so a page that misstates one fails.
	help, err := exec.Command(program, "serve", "--help").Output()
	r.check(err)
	defaults := defaultAddress.FindAllStringSubmatch(string(help), -1)
	if len(defaults) != 3 {
		t.Fatalf("found no default for each of three ports in\n%s", help)
	}
	for _, d := range defaults {
		r.environment = append(r.environment, "TRIBUTARY_"+strings.ToUpper(d[1])+"="+r.exchangePorts(d[2]))
	}
	t.Cleanup(r.showLogs)
	r.bash = r.openTerminal()
	return r
}

// showLogs adds to a failure what the page's servers wrote to their files.
func (r *reader) showLogs() {
	if r.t.Failed() {
		logs, _ := exec.Command("find", r.folder, r.home, "-name", "*.log", "-exec", "tail", "-v", "{}", "+").CombinedOutput()
		r.t.Logf("%s", logs)
	}
}

func (r *reader) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

var port = regexp.MustCompile(`(127\.0\.0\.1:|localhost:| -p | port = )(\d+)`)

func (r *reader) exchangePorts(text string) string {
	return port.ReplaceAllStringFunc(text, func(found string) string {
		parts := port.FindStringSubmatch(found)
		if r.ports[parts[2]] == "" {
			_, r.ports[parts[2]], _ = strings.Cut(process.FreeAddress(r.t), ":")
		}
		return parts[1] + r.ports[parts[2]]
	})
}

// take types a step where it belongs, and gives what that prints.
func (r *reader) take(s step, typed string) string {
	switch kind := strings.TrimSuffix(s.language+" "+s.manner, "eventually"); {
	case kind == "sql " && r.psql != nil:
		return r.psql.sql(typed)
	case kind == "sh terminals":
		for line := range strings.Lines(typed) {
			if printed := r.openTerminal().shell(line, "Ctrl-C"); strings.Contains(printed, failed) {
				return printed
			}
		}
		return ""
	case kind != "sh ":
		r.t.Fatalf("line %d: there is nowhere to type a block of %q", s.line, kind)
	case strings.HasPrefix(typed, "psql ") && !strings.Contains(typed, " -c "):
		r.psql = r.openTerminal("-c", typed)
		return r.psql.sql("")
	}
	printed := r.bash.shell(typed)
	for line := range strings.Lines(strings.ReplaceAll(typed, "\\\n", "")) {
		if command, _, background := strings.Cut(line, " &"); background && !strings.Contains(line, "&&") {
			r.awaitServer(command)
		}
	}
	return printed
}

var httpFlag = regexp.MustCompile(`--http (\S+)`)

// awaitServer is the moment that a reader takes to get to the next block, after starting a server in the background.
func (r *reader) awaitServer(command string) {
	if !strings.HasPrefix(command, "tributary serve") {
		listener := port.FindStringSubmatch(command)
		if listener == nil {
			r.t.Fatalf("%s names no port", command)
		}
		process.Await(r.t, command, func() bool {
			conn, err := net.Dial("tcp", "127.0.0.1:"+listener[2])
			return err == nil && conn.Close() == nil
		})
		return
	}
	address := "$TRIBUTARY_HTTP"
	if flag := httpFlag.FindStringSubmatch(command); flag != nil {
		address = flag[1]
	}
	process.Await(r.t, command, func() bool { return !strings.Contains(r.bash.shell("curl -fs "+address+"/healthz\n"), failed) })
}
