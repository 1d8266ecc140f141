//go:build linux

package soak

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"regexp"
	"slices"
	"testing"
	"time"

	"footnote/bench/modelstub"
	"footnote/internal/testkit/chattest"
	"footnote/internal/testkit/testenv"
)

// BenchmarkLoad asks one process FOOTNOTE_RATE questions a second, for
// FOOTNOTE_LOAD (such as 5m), whether or not it keeps up. Half are mentions in
// Slack and half are /ask on Discord, which are the kinds that get acknowledged.
func BenchmarkLoad(b *testing.B) {
	length, err := time.ParseDuration(testenv.OptIn(b, "FOOTNOTE_LOAD"))
	must(b, err)
	rate := number(b, cmp.Or(os.Getenv("FOOTNOTE_RATE"), "100"))
	b.Run("embedded", func(b *testing.B) { load(b, newRig(b, false, modelstub.Start(time.Second, writeSQL)), rate, length) })
	b.Run("shared", func(b *testing.B) { load(b, newRig(b, true, modelstub.Start(time.Second, writeSQL)), rate, length) })
}

func load(b *testing.B, r *rig, rate int, length time.Duration) {
	r.start(1)
	bot, c := r.replicas[0], r.newCrowd()
	c.warmUp()
	before, calls := bot.atRest(), r.model.Calls()
	acks := func() []time.Duration { return slices.Concat(r.slack.Seen().Acks(), r.discord.Seen().Acks()) }
	acks()
	c.waits = nil

	ctx, cancel := context.WithTimeout(b.Context(), length+3*chattest.Patience)
	defer cancel()
	began, questions := time.Now(), rate*int(length.Seconds())
	for n := range questions {
		time.Sleep(time.Until(began.Add(time.Duration(n) * time.Second / time.Duration(rate))))
		rating := ""
		if n%20 < 2 {
			rating = "👍"
		}
		if n%2 == 0 {
			c.send(ctx, true, inThread, rating)
		} else {
			c.send(ctx, false, byCommand, rating)
		}
	}
	c.visiting.Wait()
	took, busy := time.Since(began), bot.metrics()
	if t := c.audit(chattest.Patience); t.answers < c.asked {
		b.Errorf("only %d of %d questions were answered", t.answers, c.asked)
	}
	calls, acked, after := r.model.Calls()-calls, acks(), bot.atRest()

	const cpu = "process_cpu_seconds_total"
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(questions)/took.Seconds(), "questions/s")
	b.ReportMetric(1000*(busy[cpu]-before[cpu])/float64(questions), "cpu-ms/question")
	b.ReportMetric(float64(calls)/float64(questions), "model-calls/question")
	const tokens = `footnote_model_tokens_total{direction="input"}`
	b.ReportMetric((busy[tokens]-before[tokens])/float64(questions), "tokens/question")
	state, answers := r.bytesStored()
	b.ReportMetric(float64(state)/float64(questions), "state-B/question")
	b.ReportMetric(float64(answers)/float64(questions), "log-B/question")
	b.ReportMetric(bot.peakMegabytes(), "peak-MB")
	for _, p := range []int{50, 99} {
		b.ReportMetric(percentile(acked, p), fmt.Sprintf("ack-p%d-ms", p))
		b.ReportMetric(percentile(c.waits, p), fmt.Sprintf("answer-p%d-ms", p))
	}
	for _, name := range []string{"go_goroutines", "sockets", "process_open_fds", "go_memstats_heap_alloc_bytes"} {
		b.Logf("%s: %.0f before, %.0f at the end, %.0f at rest", name, before[name], busy[name], after[name])
	}
}

var usedMemory = regexp.MustCompile(`used_memory:(\d+)`)

func (r *rig) bytesStored() (state, answers int) {
	if r.redis == nil {
		const size = "SELECT page_count * page_size FROM pragma_page_count, pragma_page_size"
		return number(r, r.query("state.sqlite", size)), number(r, r.query("answers.sqlite", size))
	}
	must(r, r.postgres.Open(r, "postgres").QueryRowContext(r.Context(),
		"SELECT sum(pg_total_relation_size(relid))::bigint FROM pg_stat_user_tables").Scan(&answers))
	return number(r, usedMemory.FindStringSubmatch(r.redis.Do("info", "memory"))[1]), answers
}

// atRest returns the metrics once idle connections have had time to close.
func (p *replica) atRest() map[string]float64 {
	rest, err := time.ParseDuration(cmp.Or(os.Getenv("FOOTNOTE_REST"), "100s"))
	must(p, err)
	time.Sleep(rest)
	return p.metrics()
}

var peakResident = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func (p *replica) peakMegabytes() float64 {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.process.Load().Pid))
	must(p, err)
	return float64(number(p, string(peakResident.FindSubmatch(status)[1]))) * 1024 / 1e6
}

func percentile(times []time.Duration, p int) (milliseconds float64) {
	slices.Sort(times)
	return times[(len(times)-1)*p/100].Seconds() * 1000
}
