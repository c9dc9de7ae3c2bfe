MODULES := . cmd/idmint fleet/etcdstore integration integration/migrations bench

# The linter caches each finding with its file's path. A cache that two checkouts shared would
# give one the other's paths, and no exclusion would apply once those files were gone.
export GOLANGCI_LINT_CACHE := $(HOME)/.cache/golangci-lint$(CURDIR)

.PHONY: test integration lint fuzz bench library-version ci

test:
	go test work

integration:
	go test -C integration -timeout 20m -parallel 8 ./...
	go test -C integration/libraries ./...
	go test -C integration/migrations -count=1 ./...

lint:
	set -e; for m in $(MODULES); do (cd $$m && go vet ./... && golangci-lint run); done
	go vet -tags purego ./internal/sysclock && golangci-lint run --build-tags purego ./internal/sysclock
	cd integration/libraries && go generate ./... && go vet -tags generated ./... && golangci-lint run --build-tags generated

fuzz:
	set -e; for p in $$(go list work); do for f in $$(go test -list '^Fuzz' $$p | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$f\$$" -fuzztime $(or $(FUZZTIME),10s) $$p; done; done

bench:
	set -e; cd bench; go run ./speed; go run ./index; go run ./postgres; go run ./command; go run ./serve

library-version:
	.ci/library-version update

ci:
	.ci/run
