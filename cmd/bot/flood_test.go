package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// BenchmarkFlood times one person's quick question, while the bot is idle and
// while someone else keeps 19 endless queries in hand on the same database.
func BenchmarkFlood(b *testing.B) {
	const flooders, flooderToken = 19, "a-token-for-the-flooder"
	f := newFolder(b, fmt.Sprintf("limits: {questions_per_minute: 0}\n"+
		"http: {listen: '127.0.0.1:0', tokens: [{name: quick, role: analyst, token: %s}, {name: greedy, role: analyst, token: %s}]}", analystToken, flooderToken))
	r := f.serve()
	r.token = analystToken
	ask := func() time.Duration {
		time.Sleep(100 * time.Millisecond)
		began := time.Now()
		status, reply := r.request("POST /query", `{"question": "How many orders are there?"}`)
		if status != http.StatusOK || !strings.Contains(reply, `"outcome":"answered"`) {
			b.Fatal(status, reply)
		}
		return time.Since(began)
	}
	var idle, flooded []time.Duration
	for range 21 {
		idle = append(idle, ask())
	}

	ctx, stop := context.WithCancel(b.Context())
	var flood sync.WaitGroup
	defer flood.Wait()
	defer stop()
	const endless = `{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "run_sql",
		"arguments": {"sql": "SELECT MAX(a.id + b.id + c.id) FROM orders a, orders b, orders c"}}}`
	for range flooders {
		flood.Go(func() {
			for ctx.Err() == nil {
				request, _ := http.NewRequestWithContext(ctx, http.MethodPost, r.url+"/mcp", strings.NewReader(endless))
				request.Header = http.Header{
					"Authorization": {"Bearer " + flooderToken}, "Content-Type": {"application/json"}, "Accept": {"application/json, text/event-stream"},
				}
				began := time.Now()
				if response, err := http.DefaultClient.Do(request); err == nil && response.Body.Close() == nil && time.Since(began) < time.Second {
					b.Errorf("a slow query ended at once, with status %d", response.StatusCode)
					return
				}
			}
		})
	}
	time.Sleep(time.Second)
	for b.Loop() {
		flooded = append(flooded, ask())
	}
	for name, times := range map[string][]time.Duration{"idle": idle[1:], "flooded": flooded} {
		slices.Sort(times)
		b.ReportMetric(times[len(times)/2].Seconds()*1000, name+"-median-ms")
		b.ReportMetric(times[len(times)*95/100].Seconds()*1000, name+"-p95-ms")
	}
}
