MODULES := . fleet/etcdstore integration bench

.PHONY: test integration lint fuzz bench ci

test:
	go test ./...

integration:
	go test -C integration ./...

lint:
	set -e; for m in $(MODULES); do (cd $$m && go vet ./... && golangci-lint run); done

fuzz:
	set -e; for p in $$(go list ./...); do for f in $$(go test -list '^Fuzz' $$p | grep '^Fuzz'); do \
		go test -run '^$$' -fuzz "^$$f\$$" -fuzztime $(or $(FUZZTIME),10s) $$p; done; done

bench:
	set -e; cd bench; go run ./speed; go run ./index; go run ./command

ci:
	.ci/run
