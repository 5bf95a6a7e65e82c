GO ?= go
LINT_VERSION = 2.12.2
# Run from its own module, so that it stays out of go.mod.
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
# make lint vets once; go test would do it again for each kind of build.
TEST = $(GO) test -vet=off

# The packages whose goroutines share state. SQLite under the race detector is too slow for every test.
CONCURRENT = ./gossip/... ./internal/peer/... ./internal/secret ./internal/spool/... ./internal/node/... \
	./gateway/login ./gateway/pgwire/... ./gateway/replicas ./gateway/session/... ./operator ./operator/columnar ./testsql/replicas

.PHONY: build dist check-dist check-deploy up down logs demo test fuzz fuzz-inputs chaos soak limits bench race lint clean

RELEASE = $(shell sed -n 's/^const Number = "\(.*\)"/\1/p' internal/release/release.go)
COMMIT ?= $(shell test -e .git && git rev-parse --short=12 HEAD)$(shell test -e .git && git status --porcelain | sed -n '1s/.*/-dirty/p')
STAMP = -X tributary/internal/release.commit=$(COMMIT)

build:
	$(GO) build -ldflags '$(STAMP)' -o bin/tributary ./cmd/tributary

DIST ?= dist

# The stripped program, which the packages and the image hold.
.PHONY: bin/release/tributary
bin/release/tributary:
	$(GO) build $(DISTFLAGS) -ldflags '-s -w $(STAMP)' -o $@ ./cmd/tributary

dist: bin/release/tributary
	GO=$(GO) deploy/dist.sh $< $(DIST) $(RELEASE)

check-dist: bin/release/tributary
	GO=$(GO) deploy/debian/check.sh $< $(RELEASE)

check-deploy:
	deploy/check.sh

TYPE ?= $(ANYLOG_TYPE)

up:
	@deploy/local/node.sh check '$(TYPE)'
	@$(MAKE) --no-print-directory build
	@deploy/local/node.sh up '$(TYPE)'

down logs:
	@deploy/local/node.sh $@ '$(TYPE)'

demo: build
	bin/tributary demo

# The program is linked once, and not by each package that runs it.
test:
	$(GO) build -ldflags=-w -o bin/test/tributary ./cmd/tributary
	PROGRAM_UNDER_TEST='$(CURDIR)/bin/test/tributary' $(TEST) -timeout 10m ./...

SEED ?= 1
FIRST ?= 0
QUERIES ?= 20000
SIMULATIONS ?= 50

fuzz: fuzz-inputs
	$(GO) test ./ledger -count 1 -timeout 0 -run Simulated -seed $(SEED) -seeds $(SIMULATIONS)
	$(GO) test ./operator/database -count 1 -timeout 0 -run Simulated -seed $(SEED) -seeds $(SIMULATIONS)
	$(GO) test ./testsql/generate -v -count 1 -timeout 0 -run AgainstPostgres -seed $(SEED) -first $(FIRST) -queries $(QUERIES) $(FUZZFLAGS)

FUZZERS ?= Command Bring Mapping Inference Value Copy Wire Peer Decode OPCUA Binder
FUZZTIME ?= 30s

# Go's engine runs one fuzzer at a time. Left to itself it spends up to a minute shrinking each new input.
fuzz-inputs:
	for name in $(FUZZERS); do \
		case $$name in Decode) package=./operator/batch;; OPCUA) package=./gateway/opcua/remote;; *) package=./testsql/fuzz;; esac; \
		$(GO) test $$package -run '^$$' -fuzz "^Fuzz$$name\$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 20x || exit; \
	done

KILLS ?= 30
FAULTS ?= 200

chaos:
	$(GO) test ./testsql/faults -v -count 1 -timeout 0 -run KillsUnderPuts -kills $(KILLS)
	$(GO) test ./testsql/chaos -v -count 1 -timeout 0 -faults $(FAULTS) -seed $(SEED)

SOAK ?= 10m

soak:
	$(GO) test ./testsql/limits -v -count 1 -timeout 0 -run Soak -soak $(SOAK)

limits:
	$(GO) test ./testsql/limits -v -count 1 -timeout 0 -skip Soak -slow

BENCH ?= Network|Put|Spread|Publish|Namespace|Readings|Encryption|Failover|Lag|JDBC|Messages|Idle
MEASURE = $(GO) test -run '^$$' -bench '^Benchmark($(BENCH))$$' -timeout 0

bench:
	$(MEASURE) ./internal/peer ./ledger
	$(MEASURE) ./testsql/faults -benchtime 300000x
	$(MEASURE) ./testsql/bench -benchtime 1x $(BENCHFLAGS)

race:
	$(TEST) -race -timeout 5m $(CONCURRENT)
	$(TEST) -race -timeout 3m ./testsql -run 'Scripts/sqlite-clusters/(aggregates|copy|joins|order|writes)'

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change:" $$unformatted; exit 1; }
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

clean:
	rm -rf bin dist
