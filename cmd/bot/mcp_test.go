package main

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"footnote/internal/testkit/testenv"
)

// Whatever is closed to the analyst holds one of these.
var closedTexts = []string{"ana@example.invalid", "Zanzibar"}

type mcpCase struct {
	Tool      string         `json:"tool"`
	Arguments map[string]any `json:"arguments"`
	says      string
	fails     bool
}

type arguments = map[string]any

var mcpCases = []mcpCase{
	{Tool: "list_sources", Arguments: arguments{}, says: "shop"},
	{Tool: "ask", Arguments: arguments{"question": "What is the total amount by region?"}, says: "EMEA"},
	{Tool: "ask", Arguments: arguments{"question": "What is the takeover target?"}},
	{Tool: "find_tables", Arguments: arguments{"query": "orders by region"}, says: "orders"},
	{Tool: "describe_table", Arguments: arguments{"database": "shop", "table": "orders"}, says: "amount"},
	{Tool: "find_values", Arguments: arguments{"database": "shop", "text": "emea"}, says: "EMEA"},
	{Tool: "find_values", Arguments: arguments{"database": "shop", "text": "ana@example"}},
	{Tool: "run_sql", Arguments: arguments{"database": "shop", "sql": "SELECT SUM(amount) FROM orders WHERE region = 'EMEA'"}, says: "[[42]]"},
	{Tool: "run_sql", Arguments: arguments{"database": "shop", "sql": "SELECT COUNT(*) FROM orders WHERE region = 'emea'"}, says: `"warnings":["`},
	{Tool: "run_sql", Arguments: arguments{"database": "shop", "sql": "SELECT email FROM orders"}, says: "looks sensitive", fails: true},
	{Tool: "run_sql", Arguments: arguments{"database": "shop", "sql": "DELETE FROM orders"}, says: "Only reading", fails: true},
	{Tool: "run_sql", Arguments: arguments{"statement": "SELECT 1"}, says: "statement", fails: true},
	{Tool: "combine", says: "[[958]]", Arguments: arguments{
		"inputs": []arguments{{"database": "shop", "sql": "SELECT region, amount FROM orders"}, {"database": "targets", "sql": "SELECT * FROM targets"}},
		"sql":    "SELECT MAX(target) - SUM(amount) FROM result_1 JOIN result_2 USING (region)",
	}},
	{Tool: "explain_change", Arguments: arguments{"database": "shop", "metric": "SELECT SUM(amount) FROM orders", "after": "August 2025"}, says: `"finding":`},
	{Tool: "search_documents", Arguments: arguments{"query": "returns takeover target"}, says: "30 days"},
	{Tool: "read_document", Arguments: arguments{"document": "returns.md"}, says: "30 days"},
	{Tool: "read_document", Arguments: arguments{"document": "plan.md"}, fails: true},
}

// mcp has the official Python client use every tool, by both transports.
func (d *deployment) mcp() {
	python := testenv.Program(d, "python3")
	if exec.CommandContext(d.Context(), python, "-c", "import mcp").Run() != nil {
		testenv.Missing(d, "the Python package mcp")
	}
	for _, dir := range []string{"public", "board"} {
		d.check(os.Mkdir(filepath.Join(d.dir, dir), 0o700))
	}
	d.write("orders.csv", "region,city,email,amount,ordered_at\nEMEA,Porto,ana@example.invalid,30,2025-07-03\nEMEA,Lyon,,12,2025-08-04\n")
	d.write("targets.csv", "region,target\nEMEA,1000\n")
	d.write("public/returns.md", "# Returns\n\nReturns are accepted for 30 days.")
	d.write("board/plan.md", "# Plan\n\nThe takeover target is Zanzibar Trading.")
	d.config = ""
	d.configure("http: {listen: %q, tokens: [{name: agent, role: analyst, token: %s}]}", d.address, analystToken)
	d.configure("databases: [{name: shop, url: orders.csv}, {url: targets.csv}]\ndocuments: [{path: public}, {path: board, roles: [admin]}]")
	d.configure("limits: {questions_per_minute: 0}")
	if out, err := d.command("ingest").CombinedOutput(); err != nil {
		d.Fatalf("%v\n%s", err, out)
	}
	d.serve()
	calls, err := json.Marshal(mcpCases)
	d.check(err)
	for _, target := range [][]string{{d.binary, "mcp"}, {"http://" + d.address + "/mcp"}} {
		client := exec.CommandContext(d.Context(), python, append([]string{filepath.Join(testenv.Root(), "bench", "mcpclient", "client.py")}, target...)...)
		client.Dir, client.Env = d.dir, []string{"HOME=" + d.dir, "MCP_TOKEN=" + analystToken}
		client.Stdin, client.Stderr = bytes.NewReader(calls), d.Output()
		out, err := client.Output()
		d.check(err)
		d.checkMCP(target[0], out)
	}
}

func (d *deployment) checkMCP(target string, out []byte) {
	var got struct {
		Tools []struct {
			Name        string
			Annotations struct{ ReadOnlyHint bool }
		}
		Results []arguments
	}
	d.check(json.Unmarshal(out, &got))
	for _, tool := range got.Tools {
		isCalled := slices.ContainsFunc(mcpCases, func(c mcpCase) bool { return c.Tool == tool.Name && !c.fails })
		if !isCalled || !tool.Annotations.ReadOnlyHint {
			d.Errorf("%s: %s must be read-only, and have a case here", target, tool.Name)
		}
	}
	for i, c := range mcpCases {
		text, err := json.Marshal(got.Results[i])
		d.check(err)
		if !bytes.Contains(text, []byte(c.says)) || got.Results[i]["isError"] != c.fails {
			d.Errorf("%s: %s %v gives %s\nwant %q, and failure %t", target, c.Tool, c.Arguments, text, c.says, c.fails)
		}
	}
	for _, closed := range closedTexts {
		if strings.Contains(string(out), closed) {
			d.Errorf("%s shows %q", target, closed)
		}
	}
}
