export CGO_ENABLED = 0

.PHONY: build demo test test-cluster test-scale test-install fuzz lint bench bench-peers dist

build: ## bin/crawlvet
	go build -o bin/ ./cmd/crawlvet

demo: build ## crawl and audit the built-in site
	bin/crawlvet demo

test: ## suites that need nginx, Chromium, PostgreSQL or the conformance cases skip without them
	go test -timeout 20m ./...

test-cluster: ## the same tests with their stores on a throwaway PostgreSQL, started from the installed binaries
	CI=true go run ./internal/testkit/testpg/with go test -count=1 ./internal/crawl/cluster ./internal/store/... ./internal/crawl/engine ./internal/audit ./internal/app/watch ./cmd/crawlvet

test-scale: ## millions of URLs and thousands of hosts; takes many minutes
	go test -tags scale -p 1 -timeout 60m -run 'Scale' -v ./...

test-install:
	go test -tags install -timeout 20m ./tools/dist

FUZZTIME ?= 10m
fuzz: ## each fuzz target in turn, for FUZZTIME
	@set -e; for pkg in $$(go list ./...); do for target in $$(go test -list '^Fuzz' $$pkg | grep '^Fuzz'); do \
		echo "$$pkg $$target"; go test -run '^$$' -fuzz "^$$target\$$" -fuzztime $(FUZZTIME) $$pkg; done; done

lint: ## needs golangci-lint and tsc
	@test -z "$$(gofmt -l $$(git ls-files '*.go') | tee /dev/stderr)"
	go vet -tags scale,install ./...
	golangci-lint run --build-tags scale,install
	tsc -p tsconfig.json

bench: ## crawlvet beside its peers; see docs/performance.md
	go run ./tools/bench $(BENCH)

bench-peers:
	tools/bench/install-peers.sh

dist: ## archives for each platform, in dist/
	go run ./tools/dist
