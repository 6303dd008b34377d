GO ?= go
PPOTRAIN_PYTHON ?= python3
LINT := $(CURDIR)/bin/golangci-lint

.PHONY: build test test-python race arm64 lint lint-python guard record-release bench install dist generate models workflow-model machines-model jobshop-model shop-model online-model

build:
	$(GO) build -o bin/ ./cmd/ppotrain

test:
	$(GO) test ./...

test-python:
	$(PPOTRAIN_PYTHON) -m pytest -q python

# The race detector cannot see into assembly, so it runs on the portable kernels. That is slow, so it takes the kernels'
# users and the packages that start goroutines, leaves out the long tests of gradients and of how well a policy does, and
# takes only those of the environments and the command that exercise goroutines.
race: export GORACE = atexit_sleep_ms=0
race:
	$(GO) test -race -tags purego -skip 'Learns|Learners|WithinFivePercent|AConditionedPolicy|InvalidCases|TheHeuristics|GradientMatchesFiniteDifferences|MemoryEstimate|LeavingOut|Likelier|FineTuningMoves|DefaultsLearn|ConvergedPolicy|OnAverage|WithoutLimitsGets|GreedyResults' \
		./internal/... ./gnn ./models ./ppo/... ./search ./validate ./place ./plain ./logs/plot ./envs/simulator/... ./cmd/cli/internal/...
	$(GO) test -race -tags purego -run Conform ./envs/envtest ./envs/placement ./envs/workflow ./envs/cluster
	$(GO) test -race -tags purego -run 'Served|Coordinator|Interrupt|StoppedGrid' ./cmd/cli

# The NEON kernels, and the gradients that they compute, under Debian's qemu-user.
arm64:
	GOARCH=arm64 $(GO) test -vet=asmdecl -exec qemu-aarch64 ./internal/kernel ./gnn

lint: $(LINT)
	$(LINT) run ./...
	$(LINT) run --build-tags purego ./internal/kernel/
	cd internal/kernel/asm && $(LINT) run ./...
	cd tools/proto && $(LINT) run ./...
	cd tools/lint && $(LINT) run ./...
	$(GO) vet ./...
	$(GO) -C tools/proto vet ./...
	$(GO) -C internal/kernel/asm vet ./...

lint-python:
	$(PPOTRAIN_PYTHON) -m ruff check python tools examples plain
	$(PPOTRAIN_PYTHON) -m ruff format --check python tools examples plain
	$(PPOTRAIN_PYTHON) -m mypy

# The linter is pinned in a module of its own.
$(LINT): tools/lint/go.mod
	$(GO) -C tools/lint build -o $@ github.com/golangci/golangci-lint/v2/cmd/golangci-lint

# The order of the layers. `make test` covers the flags, the schema and the docs' programs.
guard:
	$(GO) -C tools/lint test -count=1 ./...

# Makes the commit that is checked out the release that the guards compare with.
record-release:
	git diff --exit-code --stat HEAD
	PPOTRAIN_RECORD=1 $(GO) test -count=1 -run TheReleased ./cmd/cli ./cmd/cli/internal/rpc
	git rev-parse HEAD >tools/release/commit

# The figures of docs/performance.md, in about six minutes.
bench: build
	$(GO) test -p 1 -run '^$$' -bench . ./internal/kernel ./gnn
	$(GO) test -run '^$$' -bench 'Policy|Walker' ./envs/shop
	$(GO) test -run '^$$' -bench Update -benchtime 5s ./ppo
	$(GO) test -run '^$$' -bench Threads -benchtime 30x ./ppo
	$(GO) test -run '^$$' -bench Growth -benchtime 30x ./ppo
	$(GO) test -run '^$$' -bench Growth -benchtime 1x ./envs/heuristics ./envs/cluster ./envs/shop ./cmd/cli
	$(GO) test -run '^$$' -bench OnlineDecision ./envs/shop
	GO='$(GO)' tools/bench.sh

install:
	$(GO) install ./cmd/ppotrain

# An archive for each system, in dist/. PLATFORMS=linux/arm64 makes only that one.
dist:
	GO='$(GO)' tools/dist.sh $(PLATFORMS)

generate:
	$(GO) generate ./internal/kernel
	$(GO) -C tools/proto run .

# The checkpoints that are part of the program. Training and validation see generated instances alone. A stopped
# run continues; delete runs/models to start over.
models: workflow-model machines-model jobshop-model shop-model online-model

workflow-model machines-model: %-model: build
	bin/ppotrain pareto --config models/builtin/$*.yaml --dir runs/models/$*
	cp runs/models/$*/models/wany.safetensors models/builtin/$*.safetensors

jobshop-model shop-model online-model: %-model: build
	bin/ppotrain train --config models/builtin/$*.yaml --dir runs/models/$*
	cp runs/models/$*/models/w100.safetensors models/builtin/$*.safetensors
