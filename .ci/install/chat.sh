# shellcheck shell=bash
# The tests of shared state start real Redis servers. Sentinel and Cluster are
# modes of the same program.
if ! command -v redis-server >/dev/null || ! command -v redis-cli >/dev/null; then
	apt_install redis-server redis-tools
fi
