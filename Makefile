GO ?= go
LINT_VERSION = 2.12.2
# Run from its own module, so that it stays out of go.mod.
GOLANGCI_LINT ?= $(GO) run github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$(LINT_VERSION)
# make lint vets once; go test would do it again for each kind of build.
TEST = $(GO) test -vet=off

# The packages whose goroutines share state. SQLite under the race detector is too slow for every test.
CONCURRENT = ./gossip/... ./internal/peer/... ./internal/secret ./internal/spool/... ./internal/node/... \
	./gateway/login ./gateway/pgwire/... ./gateway/replicas ./gateway/session/... ./operator ./operator/columnar ./testsql/replicas

.PHONY: build demo test fuzz fuzz-inputs chaos soak limits bench race lint clean

build:
	$(GO) build -o bin/tributary ./cmd/tributary

demo: build
	bin/tributary demo

test:
	$(TEST) -timeout 8m ./...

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

bench:
	$(GO) test ./testsql/bench -run '^$$' -bench 'Spread|Put|Failover|Lag|Network|Namespace|Readings' -benchtime 1x -timeout 0 $(BENCHFLAGS)

race:
	$(TEST) -race -timeout 5m $(CONCURRENT)
	$(TEST) -race -timeout 3m ./testsql -run 'Scripts/sqlite-clusters/(aggregates|copy|joins|order|writes)'

lint:
	@unformatted=$$(gofmt -l .) && test -z "$$unformatted" || { echo "gofmt would change:" $$unformatted; exit 1; }
	$(GO) vet ./...
	$(GOLANGCI_LINT) run ./...

clean:
	rm -rf bin
