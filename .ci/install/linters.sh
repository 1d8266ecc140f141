# shellcheck shell=bash
# The linters, and the packages whose types the Python scripts are checked against.
lint_version=2.15.0

if [ "$(golangci-lint version --short 2>/dev/null)" != "$lint_version" ]; then
	GOBIN="$tools/bin" go install "github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v$lint_version"
fi

[ -x "$tools/python/bin/pip" ] || python3 -m venv "$tools/python"
"$tools/python/bin/pip" install --quiet -r bench/requirements.txt -r bench/peers/requirements.txt
