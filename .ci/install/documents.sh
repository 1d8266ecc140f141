# A real Weaviate server, and the tools that keep it in a network namespace.
weaviate_version=v1.35.2

command -v ip >/dev/null || apt_install iproute2
command -v unshare >/dev/null || apt_install util-linux

if ! go version -m "$tools/bin/weaviate-server" 2>/dev/null | grep "weaviate/weaviate[[:space:]]$weaviate_version" >/dev/null; then
  CGO_ENABLED=0 GOBIN="$tools/bin" go install "github.com/weaviate/weaviate/cmd/weaviate-server@$weaviate_version"
fi
