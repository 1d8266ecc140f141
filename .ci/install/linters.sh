# shellcheck shell=bash
# The linters, and the packages whose types the Python scripts are checked against.
lint_version=2.15.0
apidiff_version=v0.0.0-20261211212107-2c960c75c82f

if [ "$(golangci-lint version --short 2>/dev/null)" != "$lint_version" ]; then
	GOBIN="$tools/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
fi

if ! go version -m "$tools/bin/apidiff" 2>/dev/null | grep "x/exp[[:space:]]$apidiff_version" >/dev/null; then
	GOBIN="$tools/bin" go install "golang.org/x/exp/cmd/apidiff@$apidiff_version"
fi

[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet -r bench/requirements.txt -r bench/peers/requirements.txt
# The test of MCP runs the Python client.
export PATH="$tools/python/bin:$PATH"
