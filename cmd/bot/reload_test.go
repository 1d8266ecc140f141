package main

import (
	"net/http"
	"strings"
	"syscall"
	"testing"

	"footnote/internal/testkit/chattest"
)

const analystToken = "a-token-for-the-analyst"

// twoDatabases takes the analyst's role, and the token that has it.
func twoDatabases(role, token string) string {
	return "databases: [{url: shop.csv}, {url: payroll.csv}]\naccess: {roles: {analyst: " + role + "}}\n" +
		"http: {listen: '127.0.0.1:0', tokens: [{name: api, role: analyst, token: " + token + "}]}\n"
}

func serveTwoDatabases(t *testing.T, role string) *running {
	f := newFolder(t, twoDatabases(role, analystToken))
	f.write("shop.csv", "item,margin\ntea,7041\n")
	f.write("payroll.csv", "team,heads\nops,3\n")
	r := f.serve()
	r.token = analystToken
	return r
}

func (r *running) awaitLog(text string, times int) {
	r.Helper()
	chattest.Eventually(r, "the log says "+text, func() bool { return strings.Count(r.stderr.String(), text) >= times })
}

func TestRightsChangeWithoutARestart(t *testing.T) {
	t.Parallel()
	r := serveTwoDatabases(t, "{}")
	seesMargin := func(want bool) {
		t.Helper()
		status, reply := r.request("POST /query", `{"question": "What is the total margin?"}`)
		if status != http.StatusOK || strings.Contains(reply, "7041") != want {
			t.Fatalf("want the margin shown: %t; got %d %s", want, status, reply)
		}
	}
	seesMargin(true)

	const denied = "{deny: [shop.shop.margin]}"
	r.write("config.yaml", twoDatabases(denied, analystToken)+"limits: {rows: 5}\n")
	r.awaitLog("only after a restart", 1)
	r.holds(r.stderr.String(), "keys=limits.rows")
	seesMargin(false)

	for i, broken := range []string{"access: [", "", twoDatabases("{deny: [shop.shop.margn]}", analystToken)} {
		r.write("config.yaml", broken)
		r.awaitLog("the rights stay as they were", i+1)
		seesMargin(false)
	}

	const nextToken = "the-next-token-for-the-analyst"
	r.write("config.yaml", twoDatabases("{}", nextToken))
	r.awaitLog("reloaded access", 2)
	if status, _ := r.request("GET /me", ""); status != http.StatusUnauthorized {
		t.Errorf("the old token gets %d", status)
	}
	r.token = nextToken
	seesMargin(true)
}

func TestHealthAndMetricsNameOnlyTheCallersDatabases(t *testing.T) {
	t.Parallel()
	r := serveTwoDatabases(t, "{deny: [payroll.*]}")
	for _, route := range []string{"GET /health", "GET /metrics"} {
		chattest.Eventually(t, route+" names the shop", func() bool {
			_, reply := r.request(route, "")
			if strings.Contains(reply, "payroll") {
				t.Fatalf("%s shows a closed database:\n%s", route, reply)
			}
			return strings.Contains(reply, "database:shop")
		})
	}
}

func (d *deployment) hangUp() {
	server := d.command("serve")
	var log transcript
	server.Stderr = &log
	d.check(server.Start())
	d.Cleanup(func() { _ = server.Wait() })
	chattest.Eventually(d, "the bot serves", func() bool { return strings.Contains(log.String(), "serving") })
	d.check(server.Process.Signal(syscall.SIGHUP))
	chattest.Eventually(d, "the bot reloads", func() bool { return strings.Contains(log.String(), "reloaded access") })
}
