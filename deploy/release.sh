#!/usr/bin/env bash
# Builds release archives in dist/, each with a static binary, the manual and
# the licences of what is linked in.
#
#   deploy/release.sh VERSION [OS/ARCH...]
set -euo pipefail
cd "$(dirname "$0")/.."

if ! [[ ${1-} =~ ^v[0-9][0-9A-Za-z.+-]*$ ]]; then
	echo "usage: $0 VERSION [OS/ARCH...], as in: $0 v1.2.0 linux/amd64" >&2
	exit 2
fi
version=$1
shift
[ $# -gt 0 ] || set -- {linux,darwin,windows}/{amd64,arm64}

staging=$(mktemp -d)
trap 'rm -rf "$staging"' EXIT
mkdir -p dist
dist=$PWD/dist

licences() {
	go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/bot | sort -u |
		while read -r module folder; do
			printf '\n==== %s ====\n\n' "$module"
			find "$folder" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'copying*' -o -iname 'notice*' \) -exec cat {} +
		done
}

for target; do
	export CGO_ENABLED=0 GOOS=${target%/*} GOARCH=${target#*/}
	name=footnote_${version}_${GOOS}_$GOARCH
	mkdir -p "$staging/$name/deploy"
	go build -trimpath -ldflags="-s -w -X main.release=$version" -o "$staging/$name/" ./cmd/bot
	cp -R LICENSE README.md docs "$staging/$name"
	cp deploy/slack-manifest.yaml "$staging/$name/deploy"
	licences >"$staging/$name/THIRD_PARTY.txt"
	if [ "$GOOS" = windows ]; then
		rm -f "$dist/$name.zip"
		(cd "$staging" && zip -qr "$dist/$name.zip" "$name")
	else
		tar -C "$staging" -czf "$dist/$name.tar.gz" "$name"
	fi
done

cd "$dist"
shasum -a 256 "footnote_${version}_"* | tee checksums.txt
